import { closeSync, openSync, readSync } from 'node:fs';
import { LIMITS } from './limits';

const CHUNK_BYTES = 256 * 1024;
const NEWLINE = 0x0a;

/** Each line's bytes, good until the next is asked for. Null stands for a line past the limit, which is never held. */
function* linesOf(file: string): Generator<Buffer | null> {
  const descriptor = openSync(file, 'r');
  try {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    let [begun, size]: [Buffer[], number] = [[], 0];
    const ending = (last: Buffer): Buffer | null => {
      if (size + last.length > LIMITS.jsonLineBytes) return null;
      return size === 0 ? last : Buffer.concat([...begun, last]);
    };
    for (let read = readSync(descriptor, buffer); read > 0; read = readSync(descriptor, buffer)) {
      let rest = buffer.subarray(0, read);
      for (let end = rest.indexOf(NEWLINE); end >= 0; end = rest.indexOf(NEWLINE)) {
        yield ending(rest.subarray(0, end));
        [begun, size, rest] = [[], 0, rest.subarray(end + 1)];
      }
      size += rest.length;
      if (size <= LIMITS.jsonLineBytes) begun.push(Buffer.from(rest));
    }
    yield ending(Buffer.alloc(0));
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Streams the objects of a file with one on each line; null stands for a line that is torn or too long.
 * With `holding`, a line without that text is passed over unparsed.
 */
export function* jsonLines(file: string, holding = ''): Generator<Record<string, unknown> | null> {
  const wanted = Buffer.from(holding);
  for (const line of linesOf(file)) {
    if (line === null) yield null;
    else if (line.at(-1) !== '}'.charCodeAt(0) || line.includes(wanted)) {
      const text = line.toString().trim();
      if (text) yield parseObject(text);
    }
  }
}

export function parseObject(text: string): Record<string, unknown> | null {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && !Array.isArray(value) ? (value as Record<string, unknown> | null) : null;
  } catch {
    return null;
  }
}

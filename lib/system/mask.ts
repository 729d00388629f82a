import { PRIVATE_KEY_START, type Range, secretRanges, sourceRanges } from './secret-shapes';
import { MASK } from './secrets';

/** Hides the given secrets, and whatever is shaped like one. For what a program printed, and for what leaves the team. */
export function maskOutput(text: string, secrets: readonly string[] = []): string {
  return masked(text, rangesIn(text, secrets), 0, text.length);
}

/** For source code, where a name such as `password` says little. */
export function maskCredentials(text: string, secrets: readonly string[]): string {
  return masked(text, rangesIn(text, secrets, sourceRanges(text)), 0, text.length);
}

/** In these, a name such as `password` does say that its value is secret. */
const SETTINGS_FILE =
  /(^|\/)(\.env[^/]*|\.\w+rc|\.?credentials|\.?secrets?)$|\.(env|ini|cfg|conf|properties|toml|ya?ml|json|tfvars)$/i;

/** The whole text of a file, since a part may lack the line that marks a key as one. Each line keeps its number. */
export function maskFile(file: string, text: string, secrets: readonly string[]): string {
  const ranges = rangesIn(text, secrets, SETTINGS_FILE.test(file) ? secretRanges(text) : sourceRanges(text));
  const byLine = ranges.flatMap(([start, end]) =>
    [...text.slice(start, end).matchAll(/[^\r\n]+/g)].map(
      ({ index, 0: line }): Range => [start + index, start + index + line.length],
    ),
  );
  return masked(text, byLine, 0, text.length);
}

function rangesIn(text: string, secrets: readonly string[], ranges = secretRanges(text)): Range[] {
  for (const secret of secrets) {
    for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + 1)) {
      const end = at + secret.length;
      // Masking some digits of a longer number would leave another number, which a measure would read.
      if (/\D/.test(secret) || !/\d/.test(text.charAt(at - 1) + text.charAt(end))) ranges.push([at, end]);
    }
  }
  const joined: Range[] = [];
  for (const [start, end] of ranges.sort(([a], [b]) => a - b)) {
    const last = joined.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else joined.push([start, end]);
  }
  return joined;
}

/** One part of the text. A range that began before it has had its mask. */
function masked(text: string, ranges: readonly Range[], from: number, to: number): string {
  let [result, at] = ['', from];
  for (const [start, end] of ranges) {
    if (end <= at || start >= to) continue;
    if (start >= from) result += text.slice(at, start) + MASK;
    at = end;
  }
  return result + text.slice(at, Math.max(at, to));
}

/** The most of one word that waits for its end, and of one line that is looked at again with the next chunk. */
const LONGEST_WORD = 4096;
const LONGEST_KEY = 16_384;

/** Masks a stream of bytes, also where a secret is cut by the end of a chunk. */
export class StreamMask {
  // Latin-1 maps each byte to one character, so bytes that are no text pass through unchanged.
  private readonly secrets: string[];
  private readonly longest: number;
  /** What has been given out, as far back as it tells what follows; then what still waits. */
  private text = '';
  private given = 0;

  constructor(secrets: readonly string[]) {
    this.secrets = secrets.map((secret) => Buffer.from(secret).toString('latin1'));
    this.longest = this.secrets.reduce((most, { length }) => Math.max(most, length), 0);
  }

  push(chunk: Buffer): Buffer {
    this.text += chunk.toString('latin1');
    return this.giveUpTo(this.safeLength());
  }

  flush(): Buffer {
    return this.giveUpTo(this.text.length);
  }

  private giveUpTo(cut: number): Buffer {
    const { text, given, secrets } = this;
    if (cut <= given) return Buffer.alloc(0);
    const result = masked(text, rangesIn(text, secrets), given, cut);
    const start = this.contextStart(cut);
    [this.text, this.given] = [text.slice(start), cut - start];
    return Buffer.from(result, 'latin1');
  }

  /** Only the last word waits, or the start of a known secret, so a live log does not lag. A row of dots is no word. */
  private safeLength(): number {
    const { text } = this;
    const end = text.slice(-LONGEST_WORD);
    const word = end.slice(Math.max(...[' ', '\t', '\r', '\n'].map((space) => end.lastIndexOf(space))) + 1);
    let cut = text.length - (/[\w-]/.test(word) ? word.length : 0);
    for (let at = text.length - 1; at >= 0 && at > text.length - this.longest; at--) {
      const isBegun = (secret: string): boolean =>
        secret[0] === text[at] && at + secret.length > text.length && secret.startsWith(text.slice(at));
      if (this.secrets.some(isBegun)) cut = Math.min(cut, at);
    }
    return cut;
  }

  /** A name earlier in the line, or the first line of a key, says that what comes next is secret. */
  private contextStart(cut: number): number {
    const { text, longest } = this;
    const line = Math.max(text.lastIndexOf('\n', cut - 1) + 1, cut - LONGEST_WORD);
    const begin = text.lastIndexOf('-----BEGIN ', cut);
    const isInKey = begin >= Math.max(0, cut - LONGEST_KEY) && text.slice(begin, cut).search(PRIVATE_KEY_START) === 0;
    return Math.max(
      0,
      Math.min(line, cut - longest - 1, isInKey && !text.slice(begin, cut).includes('-----END') ? begin : cut),
    );
  }
}

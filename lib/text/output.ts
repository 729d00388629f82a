import { fstatSync, writeSync } from 'node:fs';
import { errnoOf } from '@/lib/system/errors';

const DESCRIPTORS = { stdout: 1, stderr: 2 } as const;
type Name = keyof typeof DESCRIPTORS;

/** Node makes each stream when it is first asked for, which takes a tenth of a quick command's time. */
const unopened = new Set<Name>();

/** A reader such as `head` may leave early. That must not end a gate run. */
export function tolerateClosedPipes(): void {
  for (const name of ['stdout', 'stderr'] as const) {
    const open = Object.getOwnPropertyDescriptor(process, name)?.get;
    const tolerant = (stream: NodeJS.WriteStream): NodeJS.WriteStream =>
      stream.on('error', (error) => {
        if (errnoOf(error) !== 'EPIPE') throw error;
      });
    if (open) {
      unopened.add(name);
      Object.defineProperty(process, name, { get: () => (unopened.delete(name) ? tolerant(open()) : open()) });
    } else {
      tolerant(process[name]);
    }
  }
}

export function writeTo(name: Name, text: string): void {
  let rest: string | Buffer = text;
  if (unopened.has(name)) {
    rest = Buffer.from(text);
    try {
      while (rest.length > 0) rest = rest.subarray(writeSync(DESCRIPTORS[name], rest));
      return;
    } catch {
      // The stream knows how to wait for a full pipe, and what to do about a closed one.
    }
  }
  process[name].write(rest);
}

let mayBeTerminal: boolean | undefined;

export function hasColours(): boolean {
  mayBeTerminal ??= !unopened.has('stdout') || fstatSync(DESCRIPTORS.stdout).isCharacterDevice();
  return mayBeTerminal && process.stdout.isTTY && process.stdout.hasColors();
}

import { closeSync, fstatSync, openSync, readSync } from 'node:fs';

/** The last bytes of a file as text, from the start of a line. `whole` is false when there is more before them. */
export function readFileEnd(file: string, bytes: number): { text: string; whole: boolean } {
  const descriptor = openSync(file, 'r');
  try {
    const { size } = fstatSync(descriptor);
    const buffer = Buffer.alloc(Math.min(size, bytes));
    readSync(descriptor, buffer, 0, buffer.length, size - buffer.length);
    const whole = size <= bytes;
    return { text: buffer.toString('utf8', whole ? 0 : buffer.subarray(0, -1).indexOf('\n') + 1), whole };
  } finally {
    closeSync(descriptor);
  }
}

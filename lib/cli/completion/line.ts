import { split } from 'shlex';

/** A line up to the cursor. */
export interface Typed {
  before: string[];
  /** The word under the cursor, without its quoting. */
  current: string;
  /** The cursor is inside an open quote. */
  quoted: boolean;
}

/** Null when a quote or an escape is left open. */
export function wordsOf(line: string): string[] | null {
  try {
    return split(line);
  } catch {
    return null;
  }
}

export function readTyped(line: string): Typed {
  for (const closer of ['', '"', "'"]) {
    // The extra letter makes a word of an empty one.
    const words = wordsOf(`${line}x${closer}`);
    if (words) return { before: words.slice(0, -1), current: words.at(-1)?.slice(0, -1) ?? '', quoted: closer !== '' };
  }
  return { before: [], current: '', quoted: false };
}

/** A name as it must be typed, so that a task such as `#31` or `$(x)` stays text. Empty where it cannot be. */
export function asTyped(name: string, { quoted }: Typed): string[] {
  if (!quoted) return [name.replace(/[^\p{L}\p{N}_@%+=:,./-]/gu, '\\$&')];
  return /["'`$\\!]/.test(name) ? [] : [name];
}

import { applyPatch, diffArrays, structuredPatch } from 'diff';
import { decodePatch, type Patch } from './patch';
import type { DiffLine } from './schema';

const MOST_EDITS = 5000;

/** One version of a file. A line's text is joined with what was cut from it, so that a longer line is another. */
const sideOf = (lines: readonly DiffLine[], side: 'before' | 'after'): string[] =>
  lines.flatMap((line) => (line[side] === null ? [] : `${line.text}${line.cut ? `\0${line.cut}` : ''}`));

const textOf = (lines: readonly string[]): string => lines.map((line) => `${line}\n`).join('');

/**
 * What a task did to one file between two of its patches, of which either may be absent. Where the base has moved, the
 * earlier work is first put on the later base, so that nothing of the base shows. Null where that cannot be told.
 */
export function interdiff(earlier: Patch | undefined, later: Patch | undefined): DiffLine[] | null {
  if (earlier?.whole === false || later?.whole === false) return null;
  const [then, now] = [earlier, later].map((patch) => patch && decodePatch(patch).flat());
  if (!then) return now ?? [];
  const [oldBase, oldHead] = [sideOf(then, 'before'), sideOf(then, 'after')];
  const [base, head] = now ? [sideOf(now, 'before'), sideOf(now, 'after')] : [oldBase, oldBase];
  const seen = textOf(base) === textOf(oldBase) ? oldHead : rebased(oldBase, oldHead, base);
  const parts = seen && diffArrays(seen, head, { maxEditLength: MOST_EDITS });
  if (!parts) return null;
  let [before, after] = [0, 0];
  return parts.flatMap(({ added, removed, value }) =>
    value.map((line): DiffLine => {
      const [text = '', cut] = line.split('\0');
      return { before: added ? null : ++before, after: removed ? null : ++after, text, ...(cut && { cut: +cut }) };
    }),
  );
}

function rebased(oldBase: string[], oldHead: string[], base: string[]): string[] | null {
  const work = structuredPatch('', '', textOf(oldBase), textOf(oldHead), '', '', {
    context: 1,
    maxEditLength: MOST_EDITS,
  });
  const text = work ? applyPatch(textOf(base), work, { autoConvertLineEndings: false }) : false;
  return text === false ? null : text.split('\n').slice(0, -1);
}

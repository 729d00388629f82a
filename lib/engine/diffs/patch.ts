import * as z from 'zod';
import { LIMITS } from '@/lib/system/limits';
import { digest } from '@/lib/system/names';
import type { DiffLine } from './schema';

/** A run of changed lines: where it starts in each version, counted from 0, and how many lines it has there. */
export interface Edit {
  before: number;
  removed: number;
  after: number;
  added: number;
}

/**
 * The stored lines of one file. Each piece has the numbers of its first line in the two versions, and its lines as a
 * unified diff writes them. A small file is kept `whole`, and a large one only around its changes.
 */
export const patchSchema = z.object({
  whole: z.boolean(),
  pieces: z.array(z.tuple([z.number().int().positive(), z.number().int().positive(), z.string()])),
});
export type Patch = z.infer<typeof patchSchema>;

export const patchId = ({ whole, pieces }: Patch): string => digest(JSON.stringify([whole, pieces]));

export const patchLength = ({ pieces }: Patch): number => pieces.reduce((sum, [, , text]) => sum + text.length, 0);

const CONTEXT = 3;
// Below the limit on one text of an upload.
const PIECE_LENGTH = 200_000;

const splitLines = (text: string): string[] => (text === '' ? [] : text.replace(/\n$/, '').split('\n'));

/** Every line of two versions of a text, in the order of a diff. */
export function interleave(before: string, after: string, edits: readonly Edit[]): DiffLine[] {
  const [old, now] = [splitLines(before), splitLines(after)];
  const lines: DiffLine[] = [];
  let [from, to] = [0, 0];
  const keepUpTo = (end: number): void => {
    while (to < end) lines.push({ text: now[to] ?? '', before: ++from, after: ++to });
  };
  for (const edit of edits) {
    keepUpTo(edit.after);
    while (from < edit.before + edit.removed) lines.push({ text: old[from] ?? '', before: ++from, after: null });
    while (to < edit.after + edit.added) lines.push({ text: now[to] ?? '', before: null, after: ++to });
  }
  keepUpTo(now.length);
  const ends = [
    !before.endsWith('\n') && lines.findLast((line) => line.before !== null),
    !after.endsWith('\n') && lines.findLast((line) => line.after !== null),
  ];
  for (const line of ends) if (line && isChanged(line)) line.unterminated = true;
  return lines;
}

export const isChanged = ({ before, after }: DiffLine): boolean => before === null || after === null;

export const signOf = ({ before, after }: DiffLine): string => (before === null ? '+' : after === null ? '-' : ' ');

/** A line within the limit of what is kept and shown. */
export function shortened(line: DiffLine, length: number = LIMITS.diffLineLength): DiffLine {
  if (line.text.length <= length) return line;
  const text = line.text.slice(0, length).replace(/[\ud800-\udbff]$/, '');
  return { ...line, text, cut: (line.cut ?? 0) + line.text.length - text.length };
}

/** The runs of lines that are within a few lines of a change, each with its place in `lines`. */
export function aroundChanges(lines: readonly DiffLine[]): { start: number; lines: DiffLine[] }[] {
  const ranges: [number, number][] = [];
  for (const [index, line] of lines.entries()) {
    if (!isChanged(line)) continue;
    const last = ranges.at(-1);
    if (last && index - CONTEXT <= last[1]) last[1] = index + CONTEXT + 1;
    else ranges.push([Math.max(0, index - CONTEXT), index + CONTEXT + 1]);
  }
  return ranges.map(([start, end]) => ({ start, lines: lines.slice(start, end) }));
}

/** `lines` are all those of a file. */
export function encodePatch(lines: readonly DiffLine[], whole: boolean): Patch {
  const pieces: Patch['pieces'] = [];
  for (const run of whole ? [lines] : aroundChanges(lines).map((each) => each.lines)) {
    // A run starts with an unchanged line, or else at the top of the file.
    let [before, after] = isChanged(run[0] ?? { before: null, after: null, text: '' })
      ? [1, 1]
      : [run[0]?.before ?? 1, run[0]?.after ?? 1];
    let piece: Patch['pieces'][number] | undefined;
    for (const line of run) {
      if (!piece || piece[2].length > PIECE_LENGTH) {
        piece = [before, after, ''];
        pieces.push(piece);
      }
      const { text, cut, unterminated } = shortened(line);
      piece[2] += `${signOf(line)}${text}\n${cut ? `\\${cut}\n` : ''}${unterminated ? '\\\n' : ''}`;
      before += Number(line.before !== null);
      after += Number(line.after !== null);
    }
  }
  return { whole, pieces };
}

/** Its runs of lines. A whole file is one run. */
export function decodePatch({ pieces }: Patch): DiffLine[][] {
  const runs: DiffLine[][] = [];
  let [before, after] = [0, 0];
  for (const [firstBefore, firstAfter, text] of pieces) {
    if (firstBefore !== before || firstAfter !== after) runs.push([]);
    [before, after] = [firstBefore, firstAfter];
    const run = runs.at(-1) ?? [];
    for (const row of splitLines(text)) {
      const [sign, rest, last] = [row.charAt(0), row.slice(1), run.at(-1)];
      if (sign !== '\\')
        run.push({ before: sign === '+' ? null : before++, after: sign === '-' ? null : after++, text: rest });
      else if (last) Object.assign(last, rest ? { cut: Number(rest) || 0 } : { unterminated: true });
    }
  }
  return runs;
}

const HEADING_LENGTH = 120;

/** As git finds it without a driver for the language: the last line above that starts with a word. */
function headingAbove(lines: readonly DiffLine[], start: number, limit: number): string | null {
  for (let at = start - 1; at >= limit; at--) {
    const text = lines[at]?.text ?? '';
    if (/^[\p{L}_$]/u.test(text)) return text.slice(0, HEADING_LENGTH).trimEnd();
  }
  return null;
}

/** The changes in some runs of lines, each with a few lines around it. */
export function hunksOf(runs: readonly DiffLine[][]): { heading: string | null; lines: DiffLine[] }[] {
  return runs.flatMap((run) => {
    let [heading, searched]: [string | null, number] = [null, 0];
    return aroundChanges(run).map(({ start, lines }) => {
      [heading, searched] = [headingAbove(run, start, searched) ?? heading, start];
      return { heading, lines };
    });
  });
}

import { diffArrays } from 'diff';
import type { DiffLine } from '@/lib/engine/diffs/schema';
import type { Colourer, Token } from './syntax';

export interface Segment extends Token {
  /** It is what differs from the line that this one replaces. */
  changed?: boolean;
}

export interface Row extends DiffLine {
  segments: Segment[];
}

type Range = [start: number, end: number];

const MOST_WORD_EDITS = 40;
/** How many lines on the counterpart of a removed line is looked for. */
const LOOK_AHEAD = 4;

/** The lines of a file's hunks. Each side of a hunk is coloured by itself, so that a comment may span lines. */
export function rowsOf(path: string, given: readonly DiffLine[][], colour: Colourer): Row[][] {
  const hunks = withoutCommonReturns(given);
  const sides = hunks.flatMap((lines) => [
    lines.some(({ after }) => after === null) ? lines.filter(({ before }) => before !== null) : [],
    lines.filter(({ after }) => after !== null),
  ]);
  const coloured = colour(
    path,
    sides.map((lines) => lines.map(({ text }) => text)),
  );
  const tokens = new Map(
    sides.flatMap((lines, side) => lines.map((line, at) => [line, coloured[side]?.[at]] as const)),
  );
  return hunks.map((lines) => {
    const changes = changedWords(lines);
    return lines.map((line) => ({
      ...line,
      segments: split(tokens.get(line) ?? [{ text: line.text }], changes.get(line) ?? []),
    }));
  });
}

/** Where every line ends with a carriage return, none of them is news. */
function withoutCommonReturns(hunks: readonly DiffLine[][]): readonly DiffLine[][] {
  const isCommon = hunks.flat().every(({ text, cut, unterminated }) => text.endsWith('\r') || cut || unterminated);
  if (!isCommon) return hunks;
  return hunks.map((lines) => lines.map((line) => ({ ...line, text: line.text.replace(/\r$/, '') })));
}

/** Pairs each removed line with the next added one that is much like it. */
function changedWords(lines: readonly DiffLine[]): Map<DiffLine, Range[]> {
  const changes = new Map<DiffLine, Range[]>();
  for (let at = 0; at < lines.length; ) {
    const start = at;
    while (lines[at]?.after === null) at++;
    const middle = at;
    while (lines[at]?.before === null) at++;
    let added = lines.slice(middle, at);
    for (const old of lines.slice(start, middle)) {
      for (const [index, line] of added.slice(0, LOOK_AHEAD).entries()) {
        const ranges = compare(old.text, line.text);
        if (!ranges) continue;
        changes.set(old, ranges.before).set(line, ranges.after);
        added = added.slice(index + 1);
        break;
      }
    }
    if (at === start) at++;
  }
  return changes;
}

const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{M}\p{N}_]+|[ \t]+|./gsu) ?? [];

/** Null where less than half is the same, and marks would only be noise. */
function compare(before: string, after: string): { before: Range[]; after: Range[] } | null {
  const parts = diffArrays(wordsOf(before), wordsOf(after), { maxEditLength: MOST_WORD_EDITS });
  if (!parts) return null;
  const kept = parts.flatMap(({ added, removed, value }) => (added || removed ? [] : value)).join('');
  if (kept.trim().length * 4 < before.trim().length + after.trim().length) return null;
  const rangesOf = (text: string, own: 'added' | 'removed', other: 'added' | 'removed'): Range[] => {
    const ranges: Range[] = [];
    let end = 0;
    for (const part of parts.filter((each) => !each[other])) {
      const [start, last] = [end, ranges.at(-1)];
      end += part.value.join('').length;
      if (!part[own]) continue;
      if (last && text.slice(last[1], start).trim() === '') last[1] = end;
      else ranges.push([start, end]);
    }
    return ranges;
  };
  return { before: rangesOf(before, 'removed', 'added'), after: rangesOf(after, 'added', 'removed') };
}

function split(tokens: Token[], ranges: Range[]): Segment[] {
  if (ranges.length === 0) return tokens;
  let end = 0;
  return tokens.flatMap(({ text, colour }) => {
    const start = end;
    end += text.length;
    const cuts = [start, ...ranges.flat().filter((at) => at > start && at < end)];
    return cuts.map((from, index) => ({
      text: text.slice(from - start, (cuts[index + 1] ?? end) - start),
      colour,
      changed: ranges.some(([first, last]) => from >= first && from < last),
    }));
  });
}

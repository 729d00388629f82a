import type { CheckoutView, FileView, PatchView } from '@/lib/engine/diffs/view';
import { LIMITS } from '@/lib/system/limits';
import { groupBy } from '@/lib/system/words';
import { type DiffAddress, fileKey, lineName } from './address';

/** Something to read at a line of the diff, such as a failing test. */
export interface Finding {
  /** As `fileKey` gives it. */
  file: string;
  /** As `lineName` gives it. Null where it is about the whole file. */
  line: string | null;
  status: 'failed' | 'weakened' | 'caveat' | 'note';
  label: string;
  text: string;
  detail?: string | null;
}

export interface Entry {
  key: string;
  checkout: CheckoutView;
  file: FileView;
  findings: Finding[];
}

export const missedIn = ({ file }: Entry): number => file.coverage?.missed.length ?? 0;
export const alarmsIn = ({ findings }: Entry): Finding[] => findings.filter(({ status }) => status !== 'note');
export const isFlagged = (entry: Entry): boolean => missedIn(entry) + alarmsIn(entry).length > 0;
export const hasLines = ({ checkout, file }: Entry): boolean => checkout.source === 'stored' && file.patch !== null;

export function entriesOf(checkouts: CheckoutView[], findings: Finding[]): Entry[] {
  const byFile = groupBy(findings, ({ file }) => file);
  return checkouts.flatMap((checkout) =>
    checkout.files.map((file) => {
      const key = fileKey(checkout.name, file.path);
      return { key, checkout, file, findings: byFile.get(key) ?? [] };
    }),
  );
}

/** Why a file's lines wait until they are asked for. */
export function foldOf({ file }: Entry): string | null {
  if (file.kind === 'generated') return 'This file is generated.';
  if (file.status === 'removed') return 'This file is removed.';
  return file.added + file.removed > LIMITS.unfoldedChangedLines ? 'This is a large change.' : null;
}

export interface Layout {
  /** The files that pass the filter. */
  matching: Entry[];
  pages: Entry[][];
  /** From 1. */
  page: number;
  selected: Entry | undefined;
}

/** Pages follow from the list of files alone, so a link to a file finds its page before any line is read. */
export function layOut(entries: Entry[], { q, flagged, page, files }: DiffAddress): Layout {
  const words = q.toLowerCase().split(/\s+/);
  const matching = entries.filter((entry) => {
    const names = [entry.key, entry.file.renamed_from, ...entry.file.owners].join('\n').toLowerCase();
    return words.every((word) => names.includes(word)) && (!flagged || isFlagged(entry));
  });
  const pages: Entry[][] = [];
  let lines = 0;
  for (const entry of matching) {
    const size = hasLines(entry) && !foldOf(entry) ? entry.file.added + entry.file.removed : 0;
    const last = pages.at(-1);
    const fits = last && last.length < LIMITS.diffPageFiles && lines + size <= LIMITS.diffPageChangedLines;
    if (fits) last.push(entry);
    else pages.push([entry]);
    lines = fits ? lines + size : size;
  }
  const selected = matching.find(({ key }) => key === files.at(-1));
  const found = selected ? pages.findIndex((each) => each.includes(selected)) + 1 : page;
  return { matching, pages, page: Math.max(1, Math.min(found, pages.length)), selected };
}

/** The part of a patch that is drawn. */
export interface Shown extends Pick<PatchView, 'hunks' | 'has_more' | 'note'> {
  isWhole: boolean;
  /** A line of the part before and of the part after, where the file has more lines than a page. */
  earlier: string | undefined;
  later: string | undefined;
}

const LONG_LINE = 200;

/** A long line counts as several. */
export const countLines = ({ hunks }: Pick<PatchView, 'hunks'>): number =>
  hunks.flatMap(({ lines }) => lines).reduce((sum, { text }) => sum + 1 + Math.floor(text.length / LONG_LINE), 0);

/** The part that holds `line`, or else the first. */
export function partOf(patch: PatchView, isWhole: boolean, line: string | undefined): Shown {
  const size = LIMITS.diffFileLines;
  const names = patch.hunks.flatMap(({ lines }) => lines.map(lineName));
  const start = Math.floor(Math.max(0, names.indexOf(line ?? '')) / size) * size;
  let at = 0;
  const hunks = patch.hunks.flatMap(({ heading, lines }) => {
    const inside = lines.slice(Math.max(0, start - at), Math.max(0, start + size - at));
    at += lines.length;
    return inside.length > 0 ? [{ heading, lines: inside }] : [];
  });
  return { ...patch, hunks, isWhole, earlier: names[start - 1], later: names[start + size] };
}

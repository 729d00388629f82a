import type { DiffLine } from '@/lib/engine/diffs/schema';
import { LIMITS } from '@/lib/system/limits';
import { digest } from '@/lib/system/names';
import { listOf, oneLine, unique } from '@/lib/system/words';
import type { ChangeSet, EditedFile } from './change-set';
import type { CheckChange } from './schema';
import type { Lines } from './source';

export type Side = 'before' | 'after';

interface Finding {
  kind: CheckChange['kind'];
  file: string;
  summary: string;
  lines: readonly DiffLine[];
  /** All the text that it is about, with no line numbers. */
  about: readonly string[];
  tests?: readonly string[];
}

export function finding({ kind, file, summary, lines, about, tests = [] }: Finding): CheckChange {
  const all = unique(lines);
  const listed = all.slice(0, LIMITS.checkChangeLines);
  const id = digest(JSON.stringify([kind, file, [...about].sort()]));
  return { id, kind, summary, file, lines: listed, more: all.length - listed.length, tests: unique(tests) };
}

/** Such as `The test "a" is`, or `The tests "a" and "b" are`. */
export function subject(noun: string, given: readonly string[], one: string, many: string): string {
  const names = unique(given).map((name) => `"${oneLine(name).slice(0, 120)}"`);
  return names.length === 1 ? `The ${noun} ${names[0]} ${one}` : `The ${noun}s ${listOf(names, 3)} ${many}`;
}

export const linesOn = (file: EditedFile, side: Side): DiffLine[] =>
  (file.lines ?? []).filter((line) => line[side] !== null);

/** The lines of the diff within these ranges. */
export function linesWithin(edit: EditedFile, side: Side, ranges: readonly Lines[]): DiffLine[] {
  const wanted = new Set<number | null>();
  for (const { first, last } of ranges) for (let line = first; line <= last; line++) wanted.add(line + 1);
  return linesOn(edit, side).filter((line) => wanted.has(line[side]));
}

export const textsOf = (lines: readonly DiffLine[]): string[] =>
  lines.map(({ after, text }) => `${after === null ? '-' : '+'}${text.trim()}`);

export const pathOn = (file: EditedFile, side: Side): string | null =>
  side === 'before' ? file.from : file.isRemoved ? null : file.path;

export const nameOf = (file: string): string => file.slice(file.lastIndexOf('/') + 1);
export const folderOf = (file: string): string => file.slice(0, Math.max(0, file.lastIndexOf('/')));

/** Texts as an editor shows them, whatever their line breaks and byte order mark. */
export async function readTexts(set: ChangeSet, side: Side, paths: readonly string[]): Promise<Map<string, string>> {
  const texts = paths.length > 0 ? await set.read(side, unique(paths)) : [];
  return new Map([...texts].map(([file, text]) => [file, text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n')]));
}

/** Both versions of each file. One is empty where there is no such file, and undefined where it has no text. */
export async function readVersions(
  set: ChangeSet,
  files: readonly EditedFile[],
): Promise<(file: EditedFile, side: Side) => string | undefined> {
  const read = (side: Side) =>
    readTexts(
      set,
      side,
      files.flatMap((file) => pathOn(file, side) ?? []),
    );
  const [before, after] = await Promise.all([read('before'), read('after')]);
  return (file, side) => {
    const path = pathOn(file, side);
    return path === null ? '' : { before, after }[side].get(path);
  };
}

/** The items of `these` that are left when each of `those` has taken one that has its key. */
export function surplus<T>(these: readonly T[], those: readonly T[], keyOf: (item: T) => string): T[] {
  const counts = new Map<string, number>();
  for (const key of those.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return these.filter((item) => {
    const key = keyOf(item);
    const count = counts.get(key) ?? 0;
    counts.set(key, count - 1);
    return count <= 0;
  });
}

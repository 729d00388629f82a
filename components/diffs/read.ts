import type { PatchView } from '@/lib/engine/diffs/view';
import type { Failure, Loaded } from '@/lib/server/page';
import { type DiffAddress, fileKey, lineName } from './address';
import { countLines, type Entry, foldOf, hasLines, type Layout, partOf, type Shown } from './layout';

export interface PatchReader {
  read(files: { checkout: string; path: string }[], whole: boolean): Promise<Loaded<{ patches: PatchView[] }>>;
  /** False behind a share link, which opens the hunks only. */
  hasWhole: boolean;
}

export interface PageLines {
  /** By file. One that is absent is folded. */
  shown: Map<string, Shown>;
  error: Failure | undefined;
}

/** Reads the lines of one page, and keeps no more than `room` of them. What the reader asked for has its room first. */
export async function readPage(
  { pages, page, selected }: Layout,
  { files, whole, line }: DiffAddress,
  reader: PatchReader,
  room: number,
): Promise<PageLines> {
  const wanted = (pages[page - 1] ?? [])
    .filter((entry) => hasLines(entry) && (files.includes(entry.key) || !foldOf(entry)))
    .toSorted((a, b) => files.indexOf(b.key) - files.indexOf(a.key));
  let error: Failure | undefined;
  const read = async (entries: Entry[], isWhole: boolean): Promise<Map<string, PatchView>> => {
    if (entries.length === 0) return new Map();
    const names = entries.map(({ checkout, file }) => ({ checkout: checkout.name, path: file.path }));
    const loaded = await reader.read(names, isWhole);
    if (!loaded.ok) error = loaded.error;
    return new Map(loaded.ok ? loaded.value.patches.map((patch) => [fileKey(patch.checkout, patch.path), patch]) : []);
  };
  const hunks = await read(wanted, false);
  const lacksLine = (entry: Entry): boolean =>
    entry === selected &&
    line !== undefined &&
    !hunks.get(entry.key)?.hunks.some(({ lines }) => lines.some((each) => lineName(each) === line));
  const wholes = await read(
    wanted.filter(
      (entry) => reader.hasWhole && hunks.get(entry.key)?.has_more && (whole.includes(entry.key) || lacksLine(entry)),
    ),
    true,
  );
  const shown = new Map<string, Shown>();
  let left = room;
  for (const entry of wanted) {
    const patch = wholes.get(entry.key) ?? hunks.get(entry.key);
    const part = patch && partOf(patch, wholes.has(entry.key), entry === selected ? line : undefined);
    if (!part || (countLines(part) > left && entry !== selected)) continue;
    left -= countLines(part);
    shown.set(entry.key, { ...part, has_more: part.has_more && reader.hasWhole });
  }
  return { shown, error };
}

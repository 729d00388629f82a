import { isUtf8 } from 'node:buffer';
import * as z from 'zod';
import { unifiedDiff } from '@/lib/system/file-plan';
import { isFile, realPath } from '@/lib/system/files';
import { LIMITS } from '@/lib/system/limits';
import { isShipped } from '@/lib/system/package';
import type { MountChange, MountDraft } from './change';
import { hashOf, isHash, markOf, modeOf, readBytes } from './disk';
import type { Excerpt, FileEntry } from './manifest';
import { asSource, excerptsOf, isExcerpt, splitIntoPieces } from './pieces';
import type { Stray } from './strays';
import { straysOf } from './strays';

export const driftSchema = z.object({
  repo: z.string(),
  path: z.string(),
  source: z.string().nullable(),
  pack: z.string().nullable(),
  /**
   * `changed`: edited here. `outdated`: changed in its pack. `conflict`: both. `gone`: deleted here.
   * `new`: made here. `left_out`: made or edited here, and no pack can take it.
   */
  state: z.enum(['changed', 'outdated', 'conflict', 'gone', 'new', 'left_out']),
  why: z.string().nullable(),
  /** From the pack to the copy; for `outdated`, the other way. */
  diff: z.string(),
});
export type Drift = z.infer<typeof driftSchema>;

/** What saving would write into a pack. */
interface PackEdit {
  source: string;
  before: string | null;
  after: Buffer;
}

interface FileDrift extends Drift {
  edits: PackEdit[];
  /** The entry once the edits are in the pack. */
  saved: FileEntry | null;
}

export const isUnsaved = ({ state }: Pick<Drift, 'state'>): boolean => state !== 'outdated' && state !== 'gone';

const sourceMark = (source: string): string | null => markOf(realPath(source));
const bytesOrNull = (file: string): Buffer | null => (isFile(file) ? readBytes(file) : null);

/** How a mounted file and its pack have moved since they were alike; null when neither has. */
function driftOfEntry(entry: FileEntry): FileDrift | null {
  const { repo, path, source, pack } = entry;
  const drift = (state: Drift['state'], more: Partial<FileDrift> = {}): FileDrift => ({
    ...{ repo, path, source, pack, state, why: null, diff: '', edits: [], saved: null },
    ...more,
  });
  const mark = markOf(path);
  if (mark === null || mark === 'obstructed') return drift('gone');
  if (!isHash(mark)) return mark === entry.hash ? null : drift('left_out', { why: 'it is no longer a plain file' });

  const parts = partsOf(entry, readBytes(path));
  const inPack = (excerpt: Excerpt, content: Buffer): Buffer =>
    entry.pieces ? asSource(excerpt, content, bytesOrNull(excerpt.source)) : content;
  const hasMoved = ({ source, source_hash }: Excerpt): boolean => sourceMark(source) !== source_hash;
  if (mark === entry.hash) {
    const moved = excerptsOf(entry).filter(hasMoved);
    const hidden = entry.pieces?.flatMap((piece) => (isExcerpt(piece) ? [] : (piece.mirrors ?? [])));
    const mirror = hidden?.find(({ file, mark }) => sourceMark(file) !== mark);
    if (mirror) return drift('outdated', { why: `it holds an earlier copy of ${mirror.file}` });
    if (moved.length === 0) return null;
    const diffs = parts
      .filter(({ excerpt }) => hasMoved(excerpt))
      .map(({ excerpt, content }) => diffOf(excerpt.source, inPack(excerpt, content), bytesOrNull(excerpt.source)));
    const why = moved.every(({ source }) => !isFile(source)) ? 'its pack no longer has it' : null;
    return drift('outdated', { why, diff: diffs.join('') });
  }
  if (parts.length === 0) {
    const why = 'the edit is outside the text that came from a pack; move it there by hand, then delete this file';
    return drift('left_out', { why });
  }

  const edited = parts
    .filter(({ excerpt, content }) => hashOf(content) !== excerpt.hash)
    .map(({ excerpt, content }) => ({ excerpt, content, after: inPack(excerpt, content) }));
  const pending = edited.filter(({ excerpt, after }) => sourceMark(excerpt.source) !== hashOf(after));
  const diff = pending.map(({ excerpt, after }) => diffOf(excerpt.source, bytesOrNull(excerpt.source), after)).join('');
  if (pending.some(({ excerpt }) => isShipped(excerpt.source))) {
    const why = 'its pack ships with deck; copy the file into a pack of yours under the same name, and mount again';
    return drift('left_out', { why, diff });
  }
  const clash = pending.find(({ excerpt }) => hasMoved(excerpt))?.excerpt.source;
  if (clash) return drift('conflict', { why: `its pack has ${isFile(clash) ? 'changed' : 'removed'} it too`, diff });

  const renewed = (excerpt: Excerpt): Excerpt => {
    const edit = edited.find((each) => each.excerpt.source === excerpt.source);
    return edit ? { ...excerpt, hash: hashOf(edit.content), source_hash: hashOf(edit.after) } : excerpt;
  };
  const pieces = entry.pieces?.map((piece) => (isExcerpt(piece) ? renewed(piece) : piece));
  const source_hash = excerptsOf(entry).map(renewed)[0]?.source_hash ?? null;
  return drift('changed', {
    diff,
    why: pending.length === 0 ? 'its pack has the same text already' : null,
    edits: pending.map(({ excerpt: { source, source_hash }, after }) => ({ source, before: source_hash, after })),
    saved: { ...entry, hash: mark, source_hash, ...(pieces && { pieces }) },
  });
}

function driftOfStray({ repo, path, kind, to, why }: Stray): FileDrift {
  const { source = null, pack = null } = to ?? {};
  const drift = { repo, path, source, pack, why, diff: '', edits: [], saved: null };
  if (source === null) return { ...drift, state: 'left_out' };
  const mark = markOf(path);
  if (!isHash(mark)) return { ...drift, state: 'left_out', why: 'it is a link, or too large for a pack' };
  if (isShipped(source)) return { ...drift, state: 'left_out', why: 'the pack of this skill ships with deck' };
  const bytes = readBytes(path);
  const form: Excerpt['form'] =
    kind === 'skill' && /\/skills\/[^/]+\/SKILL\.md$/.test(source) && isUtf8(bytes) ? 'skill' : 'whole';
  const after = form === 'skill' ? asSource({ source, form }, bytes, bytesOrNull(source)) : bytes;
  const source_hash = hashOf(after);
  const diff = diffOf(source, bytesOrNull(source), after);
  const there = sourceMark(source);
  if (there !== null && there !== source_hash)
    return { ...drift, state: 'conflict', why: 'its pack has another file of that name', diff };
  const excerpt = { source, source_hash, pack, hash: mark };
  const saved = {
    kind,
    repo,
    path,
    mode: 'copy',
    ...excerpt,
    ...(form === 'skill' && { pieces: [{ ...excerpt, form }] }),
  };
  return { ...drift, state: 'new', diff, edits: there ? [] : [{ source, before: null, after }], saved };
}

/** What each excerpt reads now; nothing when they cannot be told apart any more. */
function partsOf(entry: FileEntry, bytes: Buffer): { excerpt: Excerpt; content: Buffer }[] {
  if (!entry.pieces) return excerptsOf(entry).map((excerpt) => ({ excerpt, content: bytes }));
  const filled = isUtf8(bytes) ? splitIntoPieces(entry.pieces, bytes.toString()) : null;
  return filled?.filter(isExcerpt).map((excerpt) => ({ excerpt, content: Buffer.from(excerpt.content) })) ?? [];
}

function diffOf(file: string, before: Buffer | null, after: Buffer | null): string {
  const isShown = (bytes: Buffer | null): boolean => !bytes || (bytes.length <= LIMITS.diffedBytes && isUtf8(bytes));
  return isShown(before) && isShown(after)
    ? unifiedDiff(file, before?.toString() ?? null, after?.toString() ?? '')
    : '';
}

/** Every file of a task that differs from its pack. Copies of one source that disagree are all in conflict. */
export function driftOfMount(change: MountChange, { manifest, files }: MountDraft): FileDrift[] {
  const drifts = [
    ...[...files.values()].flatMap((entry) => driftOfEntry(entry) ?? []),
    ...straysOf(manifest, (file) => change.entryAt(file)).map(driftOfStray),
  ];
  const versions = new Map<string, Set<string>>();
  for (const { source, after } of drifts.flatMap(({ edits }) => edits))
    versions.set(source, (versions.get(source) ?? new Set<string>()).add(hashOf(after)));
  return drifts.map((drift) =>
    drift.edits.some(({ source }) => (versions.get(source)?.size ?? 0) > 1)
      ? { ...drift, state: 'conflict', why: 'another copy of it was edited differently', edits: [], saved: null }
      : drift,
  );
}

/** Carries edits and new files into their packs. A saved file can then be unmounted like any other. */
export function planSave(change: MountChange, draft: MountDraft): FileDrift[] {
  const drifts = driftOfMount(change, draft);
  const copies = new Map<string, string[]>();
  for (const { path, edits, saved } of drifts) {
    for (const { source, before, after } of edits) {
      const about = [...(copies.get(source) ?? []), path];
      copies.set(source, about);
      change.write(realPath(source), before, after, { about, ...(before === null && { mode: modeOf(path) }) });
    }
    if (saved) change.record(draft, saved);
  }
  return drifts;
}

export const DRIFT_WORDS: Record<Drift['state'], string> = {
  changed: 'Edited, not saved',
  new: 'New, not saved',
  conflict: 'Conflict',
  left_out: 'Left out',
  outdated: 'Changed in its pack',
  gone: 'Deleted here',
};

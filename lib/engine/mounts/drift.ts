import { isUtf8 } from 'node:buffer';
import * as z from 'zod';
import { unifiedDiff } from '@/lib/system/diff';
import { isFile, realPath } from '@/lib/system/files';
import { LIMITS } from '@/lib/system/limits';
import { isShipped } from '@/lib/system/package';
import { hashOf, isHash, markOf, readBytes } from './disk';
import type { Excerpt, FileEntry } from './manifest';
import { asSource, excerptsOf, isExcerpt, takeApart } from './pieces';
import type { Stray } from './strays';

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
export interface Edit {
  source: string;
  before: string | null;
  after: Buffer;
}

export interface Standing extends Drift {
  edits: Edit[];
  /** The entry once the edits are in the pack. */
  saved: FileEntry | null;
}

export const isUnsaved = ({ state }: Pick<Drift, 'state'>): boolean => state !== 'outdated' && state !== 'gone';

const sourceMark = (source: string): string | null => markOf(realPath(source));
const bytesOr = (file: string): Buffer | null => (isFile(file) ? readBytes(file) : null);

/** How a mounted file and its pack have moved since they were alike; null when neither has. */
export function standingOf(entry: FileEntry): Standing | null {
  const { repo, path, source, pack } = entry;
  const standing = (state: Drift['state'], more: Partial<Standing> = {}): Standing => ({
    ...{ repo, path, source, pack, state, why: null, diff: '', edits: [], saved: null },
    ...more,
  });
  const mark = markOf(path);
  if (mark === null || mark === 'obstructed') return standing('gone');
  if (!isHash(mark)) return mark === entry.hash ? null : standing('left_out', { why: 'it is no longer a plain file' });

  const parts = partsOf(entry, readBytes(path));
  const inPack = (excerpt: Excerpt, content: Buffer): Buffer =>
    entry.pieces ? asSource(excerpt, content, bytesOr(excerpt.source)) : content;
  const hasMoved = ({ source, source_hash }: Excerpt): boolean => sourceMark(source) !== source_hash;
  if (mark === entry.hash) {
    const moved = excerptsOf(entry).filter(hasMoved);
    const hidden = entry.pieces?.flatMap((piece) => (isExcerpt(piece) ? [] : (piece.mirrors ?? [])));
    const mirror = hidden?.find(({ file, mark }) => sourceMark(file) !== mark);
    if (mirror) return standing('outdated', { why: `it holds an earlier copy of ${mirror.file}` });
    if (moved.length === 0) return null;
    const diffs = parts
      .filter(({ excerpt }) => hasMoved(excerpt))
      .map(({ excerpt, content }) => diffOf(excerpt.source, inPack(excerpt, content), bytesOr(excerpt.source)));
    const why = moved.every(({ source }) => !isFile(source)) ? 'its pack no longer has it' : null;
    return standing('outdated', { why, diff: diffs.join('') });
  }
  if (parts.length === 0) {
    const why = 'the edit is outside the text that came from a pack; move it there by hand, then delete this file';
    return standing('left_out', { why });
  }

  const edited = parts
    .filter(({ excerpt, content }) => hashOf(content) !== excerpt.hash)
    .map(({ excerpt, content }) => ({ excerpt, content, after: inPack(excerpt, content) }));
  const pending = edited.filter(({ excerpt, after }) => sourceMark(excerpt.source) !== hashOf(after));
  const diff = pending.map(({ excerpt, after }) => diffOf(excerpt.source, bytesOr(excerpt.source), after)).join('');
  if (pending.some(({ excerpt }) => isShipped(excerpt.source))) {
    const why = 'its pack ships with deck; copy the file into a pack of yours under the same name, and mount again';
    return standing('left_out', { why, diff });
  }
  const clash = pending.find(({ excerpt }) => hasMoved(excerpt))?.excerpt.source;
  if (clash) return standing('conflict', { why: `its pack has ${isFile(clash) ? 'changed' : 'removed'} it too`, diff });

  const renewed = (excerpt: Excerpt): Excerpt => {
    const edit = edited.find((each) => each.excerpt.source === excerpt.source);
    return edit ? { ...excerpt, hash: hashOf(edit.content), source_hash: hashOf(edit.after) } : excerpt;
  };
  const pieces = entry.pieces?.map((piece) => (isExcerpt(piece) ? renewed(piece) : piece));
  const source_hash = excerptsOf(entry).map(renewed)[0]?.source_hash ?? null;
  return standing('changed', {
    diff,
    why: pending.length === 0 ? 'its pack has the same text already' : null,
    edits: pending.map(({ excerpt: { source, source_hash }, after }) => ({ source, before: source_hash, after })),
    saved: { ...entry, hash: mark, source_hash, ...(pieces && { pieces }) },
  });
}

export function standingOfStray({ repo, path, kind, to, why }: Stray): Standing {
  const { source = null, pack = null } = to ?? {};
  const standing = { repo, path, source, pack, why, diff: '', edits: [], saved: null };
  if (source === null) return { ...standing, state: 'left_out' };
  const mark = markOf(path);
  if (!isHash(mark)) return { ...standing, state: 'left_out', why: 'it is a link, or too large for a pack' };
  if (isShipped(source)) return { ...standing, state: 'left_out', why: 'the pack of this skill ships with deck' };
  const bytes = readBytes(path);
  const form: Excerpt['form'] =
    kind === 'skill' && /\/skills\/[^/]+\/SKILL\.md$/.test(source) && isUtf8(bytes) ? 'skill' : 'whole';
  const after = form === 'skill' ? asSource({ source, form }, bytes, bytesOr(source)) : bytes;
  const source_hash = hashOf(after);
  const diff = diffOf(source, bytesOr(source), after);
  const there = sourceMark(source);
  if (there !== null && there !== source_hash)
    return { ...standing, state: 'conflict', why: 'its pack has another file of that name', diff };
  const excerpt = { source, source_hash, pack, hash: mark };
  const saved = {
    kind,
    repo,
    path,
    mode: 'copy',
    ...excerpt,
    ...(form === 'skill' && { pieces: [{ ...excerpt, form }] }),
  };
  return { ...standing, state: 'new', diff, edits: there ? [] : [{ source, before: null, after }], saved };
}

/** What each excerpt reads now; nothing when they cannot be told apart any more. */
function partsOf(entry: FileEntry, bytes: Buffer): { excerpt: Excerpt; content: Buffer }[] {
  if (!entry.pieces) return excerptsOf(entry).map((excerpt) => ({ excerpt, content: bytes }));
  const filled = isUtf8(bytes) ? takeApart(entry.pieces, bytes.toString()) : null;
  return filled?.filter(isExcerpt).map((excerpt) => ({ excerpt, content: Buffer.from(excerpt.content) })) ?? [];
}

function diffOf(file: string, before: Buffer | null, after: Buffer | null): string {
  const isShown = (bytes: Buffer | null): boolean => !bytes || (bytes.length <= LIMITS.diffedBytes && isUtf8(bytes));
  return isShown(before) && isShown(after)
    ? unifiedDiff(file, before?.toString() ?? null, after?.toString() ?? '')
    : '';
}

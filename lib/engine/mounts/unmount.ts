import type { Variables } from '@/lib/system/environment';
import { isDeckError } from '@/lib/system/errors';
import { isInside } from '@/lib/system/files';
import { unique } from '@/lib/system/words';
import type { MountChange, MountDraft } from './change';
import { hashOf, isHash, markOf, readBytes } from './disk';
import { trackedFiles } from './git';
import type { FileEntry } from './manifest';
import { isBrief, joinPieces, splitIntoPieces, withBriefs, withoutContent } from './pieces';
import { syncSettings } from './settings';
import { straysOf } from './strays';

export interface UnmountResult {
  task: string;
  files: { path: string; release: Release }[];
  plugins: string[];
  /** What stays, and keeps the manifest alive. */
  left: { path: string; why: string }[];
}

export async function planUnmount(change: MountChange, draft: MountDraft, vars: Variables): Promise<UnmountResult> {
  const { manifest } = draft;
  const isStillMounted = new Set(
    change.othersThan(manifest.task).flatMap((other) => other.manifest.places.map(({ dir }) => dir)),
  );
  // Looked for first: a released file is nobody's, and would count as new.
  const places = manifest.places.filter(({ dir }) => !isStillMounted.has(dir));
  const isKnown = (file: string): boolean => change.planned(file) === undefined;
  const strays = straysOf({ ...manifest, places }, (file) => change.entryAt(file)).filter(
    ({ isHidden, path }) => isHidden && isKnown(path),
  );
  const tracked = await trackedFiles([...draft.files.keys(), ...strays.map(({ path }) => path)], vars);
  const files = [...draft.files.values()].map((entry) => ({
    path: entry.path,
    release: releaseFile(change, draft, entry, tracked),
  }));
  const added = unique(draft.plugins.flatMap(({ plugins }) => plugins));
  const unreadable = unique(draft.plugins.map(({ path }) => path)).flatMap((path) => {
    try {
      syncSettings(change, draft, path, []);
      return [];
    } catch (error) {
      if (!isDeckError(error)) throw error;
      return [{ path, why: 'it is not valid JSON, so the plugin is still in it' }];
    }
  });
  const left = [
    ...files.filter(({ release }) => release === 'edited').map(({ path }) => ({ path, why: 'edited, and not saved' })),
    ...strays.filter(({ path }) => !tracked.has(path)).map(({ path }) => ({ path, why: 'new, and not saved' })),
    ...unreadable,
  ];
  if (left.length === 0) change.close(manifest.task);
  Object.assign(manifest, {
    leftover: true,
    holders: [],
    blocked: [],
    brief: null,
    places: manifest.places.filter(({ dir }) => left.some(({ path }) => isInside(dir, path))),
  });
  const kept = draft.plugins.flatMap(({ plugins }) => plugins);
  return { task: manifest.task, files, plugins: added.filter((name) => !kept.includes(name)), left };
}

/** `shared`: another task keeps it. `edited`: it stays, and so does its entry. */
type Release = 'removed' | 'shared' | 'edited' | 'gone' | 'tracked';

/** A task lets go of a file. It is removed only if it is as deck left it, and no other task has it. */
export function releaseFile(
  change: MountChange,
  draft: MountDraft,
  entry: FileEntry,
  tracked: ReadonlySet<string>,
): Release {
  const file = entry.path;
  const planned = change.planned(file);
  const mark = planned ? hashOf(planned) : markOf(file);
  const sharers = change.sharing(file).filter((other) => other !== draft);
  const isAbsent = mark === null || mark === 'obstructed';
  if (sharers.length === 0 && !isAbsent && mark !== entry.hash && !tracked.has(file)) return 'edited';
  draft.files.delete(file);
  if (tracked.has(file)) return 'tracked';
  if (sharers[0]) {
    if (mark === entry.hash && isHash(mark)) dropBrief(change, sharers[0], entry);
    return 'shared';
  }
  if (isAbsent) return 'gone';
  change.write(file, mark, null);
  return 'removed';
}

export const briefsOf = (drafts: readonly MountDraft[]): Map<string, string> =>
  new Map(drafts.flatMap(({ manifest: { task, brief } }) => (brief ? [[task, brief]] : [])));

/** Leaves the briefs of the tasks that still have the file. */
function dropBrief(change: MountChange, sharer: MountDraft, entry: FileEntry): void {
  if (!entry.pieces?.some(isBrief)) return;
  const before = (change.planned(entry.path) ?? readBytes(entry.path)).toString();
  const base = splitIntoPieces(entry.pieces, before)?.filter((piece) => !isBrief(piece));
  if (!base) return;
  const pieces = withBriefs(base, briefsOf(change.sharing(entry.path)));
  const after = joinPieces(pieces);
  if (after === before) return;
  change.write(entry.path, entry.hash, Buffer.from(after));
  change.record(sharer, { ...entry, hash: hashOf(after), pieces: withoutContent(pieces) });
}

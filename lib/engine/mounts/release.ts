import type { Change, Draft } from './change';
import { hashOf, isHash, markOf, readBytes } from './disk';
import type { FileEntry } from './manifest';
import { isBrief, joined, takeApart, withBriefs, withoutContent } from './pieces';

/** `shared`: another task keeps it. `edited`: it stays, and so does its entry. */
export type Release = 'removed' | 'shared' | 'edited' | 'gone' | 'tracked';

/** A task lets go of a file. It is removed only if it is as deck left it, and no other task has it. */
export function release(change: Change, draft: Draft, entry: FileEntry, tracked: ReadonlySet<string>): Release {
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

export const briefsOf = (drafts: readonly Draft[]): Map<string, string> =>
  new Map(drafts.flatMap(({ manifest: { task, brief } }) => (brief ? [[task, brief]] : [])));

/** Leaves the briefs of the tasks that still have the file. */
function dropBrief(change: Change, keeper: Draft, entry: FileEntry): void {
  if (!entry.pieces?.some(isBrief)) return;
  const before = (change.planned(entry.path) ?? readBytes(entry.path)).toString();
  const base = takeApart(entry.pieces, before)?.filter((piece) => !isBrief(piece));
  if (!base) return;
  const pieces = withBriefs(base, briefsOf(change.sharing(entry.path)));
  const after = joined(pieces);
  if (after === before) return;
  change.write(entry.path, entry.hash, Buffer.from(after));
  change.record(keeper, { ...entry, hash: hashOf(after), pieces: withoutContent(pieces) });
}

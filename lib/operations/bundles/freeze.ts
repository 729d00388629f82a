import type { Db } from '@/db/open';
import { type FrozenRow, findFrozen, putFrozen, setFrozenActive, tasksFrozenAs } from '@/db/queries/frozen';
import { findPulls } from '@/db/queries/pulls';
import { acceptancesOf, taskNotes } from '@/db/queries/tasks';
import { TaskFinder, type TaskLookup } from '@/lib/engine/board/finder';
import { criteriaOf, isDone } from '@/lib/engine/board/task';
import { buildBundle } from '@/lib/engine/bundles/build';
import { frozen } from '@/lib/engine/bundles/frozen';
import { type Bundle, bundleSchema } from '@/lib/engine/bundles/schema';
import { isMerged, isOpen, nameOfPull, type Pull, pullsIn } from '@/lib/engine/change/pull';
import type { Knowledge } from '@/lib/engine/knowledge';
import { runStatus } from '@/lib/engine/runs/run-view';
import { storedTrends } from '@/lib/operations/metrics/history';
import { recordsOfTask } from '@/lib/operations/shared/stored-task';
import { freezeMerged, withPullsNow } from './merged';

/**
 * A finished task's bundle, or null while the task is in flight.
 * One that was merged or closed outside deck freezes here, on the reports as they stand: call this before any new look at the checkouts.
 */
export function frozenBundle(
  db: Db,
  knowledge: Knowledge,
  id: string,
  finder = new TaskFinder(knowledge),
): Bundle | null {
  const stored = findFrozen(db, id);
  // Parsed, so that one from an earlier release gains the newer keys.
  const row = stored && { ...stored, bundle: bundleSchema.parse(stored.bundle) };
  const found = finder.find(id, taskNotes(db, id));
  const { task } = found;
  const merged = asMerged(db, knowledge, id, finder, row, task !== null && isDone(task));
  if (merged) {
    if (!task) return merged;
    const { status, acceptance, accepted } = task;
    const criteria = criteriaOf(task, acceptancesOf(db, id));
    return { ...merged, task: { ...merged.task, status, acceptance, accepted, criteria } };
  }
  const done = asDone(db, knowledge, id, finder, row?.cause === 'done' ? row : undefined, found);
  return done && withPullsNow(db, knowledge, done);
}

function asMerged(
  db: Db,
  knowledge: Knowledge,
  id: string,
  finder: TaskFinder,
  row: FrozenRow | undefined,
  isClosed: boolean,
): Bundle | null {
  if (!row?.active) return freezeMerged(db, knowledge, id, finder, row);
  if (row.cause === 'done') {
    // A merge often closes the ticket, and deck may hear of the ticket first.
    const mayBeByMerge = row.bundle.frozen?.actor === null && row.bundle.pull_requests.some(isOpen);
    return mayBeByMerge ? freezeMerged(db, knowledge, id, finder, row) : null;
  }
  const pulls = pullsIn(findPulls(db, id)?.lookup);
  const known = new Set(row.bundle.pull_requests.filter(isMerged).map(nameOfPull));
  const frozenAt = Date.parse(row.bundle.frozen?.at ?? '');
  // One can be opened and merged between two lookups.
  const isNew = (pull: Pull): boolean =>
    isOpen(pull) || (!known.has(nameOfPull(pull)) && Date.parse(pull.merged_at ?? '') > frozenAt);
  if (isClosed || !pulls.some(isNew)) return row.bundle;
  setFrozenActive(db, id, false);
  return freezeMerged(db, knowledge, id, finder, row);
}

function asDone(
  db: Db,
  knowledge: Knowledge,
  id: string,
  finder: TaskFinder,
  row: FrozenRow | undefined,
  { task, unknown }: TaskLookup,
): Bundle | null {
  // A task that has left the board, or whose board cannot be read, stays as it was.
  if (!task || task.stale || unknown.length > 0) return row?.active ? row.bundle : null;
  if (!isDone(task)) {
    if (row?.active) setFrozenActive(db, id, false);
    return null;
  }
  if (row?.active) return row.bundle;

  const records = recordsOfTask(db, knowledge, id, finder);
  const last = records.runs.at(-1);
  if (row && row.bundle.verification.runs[0]?.id === last?.id) {
    setFrozenActive(db, id, true);
    return row.bundle;
  }
  if (!last || runStatus(last) === 'running') return null;
  const bundle = frozen(buildBundle(knowledge, { ...records, trends: storedTrends(db, knowledge) }), {
    cause: 'done',
    actor: null,
    forced: null,
  });
  putFrozen(db, { task: id, cause: 'done', active: true, bundle });
  return bundle;
}

/** Brings every task's freeze in line with the boards, so that a list can leave the finished ones out. */
export function settleFreezes(db: Db, knowledge: Knowledge, finder: TaskFinder): void {
  const closed = tasksFrozenAs(db, null).filter((id) => finder.isDone(id) === true);
  const reopened = tasksFrozenAs(db, 'done').filter((id) => finder.isDone(id) === false);
  for (const id of [...closed, ...reopened]) frozenBundle(db, knowledge, id, finder);
}

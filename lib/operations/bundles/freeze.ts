import type { Db } from '@/db/open';
import { findFrozen, freezeStates, putFrozen, setFrozenActive } from '@/db/queries/frozen';
import { taskNotes } from '@/db/queries/tasks';
import { TaskFinder } from '@/lib/engine/board/finder';
import { isDone } from '@/lib/engine/board/task';
import { buildBundle } from '@/lib/engine/bundle/build';
import { frozen } from '@/lib/engine/bundle/frozen';
import type { Bundle } from '@/lib/engine/bundle/schema';
import { statusOf } from '@/lib/engine/evidence/run-view';
import type { Knowledge } from '@/lib/engine/knowledge';
import { storedTrends } from '@/lib/operations/metrics/trends';
import { recordsOfTask } from './records';

/**
 * A finished task's bundle, or null while the task is in flight.
 * One that was closed outside deck freezes here, on the reports as they stand: call this before any new look at the checkouts.
 */
export function frozenBundle(
  db: Db,
  knowledge: Knowledge,
  id: string,
  finder = new TaskFinder(knowledge),
): Bundle | null {
  const row = findFrozen(db, id);
  if (row?.active && row.cause === 'merged') return row.bundle;
  const { task, unknown } = finder.find(id, taskNotes(db, id));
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
  if (!last || statusOf(last) === 'running') return null;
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
  const notes = taskNotes(db);
  for (const [id, cause] of freezeStates(db)) {
    const { task } = finder.find(id, notes);
    if (task && cause !== 'merged' && isDone(task) !== (cause === 'done')) frozenBundle(db, knowledge, id, finder);
  }
}

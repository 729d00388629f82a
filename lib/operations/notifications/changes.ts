import { type Db, inTransaction } from '@/db/open';
import { allChannels, forgetTold, lastTold, markTold } from '@/db/queries/notifications';
import { pageOfTasks, runsOfTask } from '@/db/queries/runs';
import { TaskFinder } from '@/lib/engine/board/finder';
import { forOutsiders } from '@/lib/engine/bundles/outside';
import type { Knowledge } from '@/lib/engine/knowledge';
import { stepsOf, verdictChanged } from '@/lib/engine/notifications/describe';
import { runStatus } from '@/lib/engine/runs/run-view';
import { verdictSchema } from '@/lib/engine/verdict/schema';
import { bundleFromStore } from '@/lib/operations/bundles/stored';
import { Consultations } from '@/lib/operations/shared/consultations';
import { LIMITS } from '@/lib/system/limits';
import { tell } from './deliver';

// A change is what differs from the `told` table. So one that came about while no server ran is still told, and of two
// servers only the first to take the write lock tells it.

const verdictKey = (task: string): string => `verdict:${task}`;

export const tasksInFlight = (db: Db): string[] => pageOfTasks(db, 0, LIMITS.watchedTasks, false).tasks;

/** Takes the verdicts as they stand for known, so that a first channel is told only what changes from now on. */
export function startFromNow(db: Db, knowledge: Knowledge): void {
  const finder = new TaskFinder(knowledge);
  const states = tasksInFlight(db).map(
    (task) => [task, bundleFromStore(db, knowledge, task, { finder }).verdict.state] as const,
  );
  inTransaction(db, () => {
    forgetTold(db);
    for (const [task, state] of states) markTold(db, verdictKey(task), state);
  });
}

/** Returns false while a run is under way, when the verdict is not worth telling yet. */
export function tellVerdict(db: Db, knowledge: Knowledge, task: string, address: string, finder: TaskFinder): boolean {
  const isRunning = (): boolean => runsOfTask(db, task).some((run) => runStatus(run) === 'running');
  const change = () => {
    const bundle = bundleFromStore(db, knowledge, task, { finder });
    const known = lastTold(db, verdictKey(task));
    const isHistory = known === undefined && bundle.frozen && bundle.frozen.at < (allChannels(db)[0]?.createdAt ?? '');
    // A task begins as NOT READY, for want of a run.
    const previous = verdictSchema.shape.state.parse(known ?? 'not_ready');
    return isHistory || previous === bundle.verdict.state ? null : { bundle, previous };
  };
  if (isRunning()) return false;
  if (!change()) return true;
  return inTransaction(db, () => {
    if (isRunning()) return false;
    const found = change();
    if (found) {
      markTold(db, verdictKey(task), found.bundle.verdict.state);
      tell(db, verdictChanged(forOutsiders(found.bundle), found.previous, address));
    }
    return true;
  });
}

export function tellConsultations(db: Db, knowledge: Knowledge, address: string): void {
  for (const consultation of new Consultations(db, knowledge).all()) {
    const [key, steps] = [`consultation:${consultation.id}`, stepsOf(consultation, address)];
    const untold = () => steps.slice(Number(lastTold(db, key) ?? 0));
    if (untold().length === 0) continue;
    inTransaction(db, () => {
      const fresh = untold();
      for (const step of fresh) if (step) tell(db, step);
      if (fresh.length > 0) markTold(db, key, String(steps.length));
    });
  }
}

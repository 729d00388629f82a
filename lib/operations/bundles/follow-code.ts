import pMap from 'p-map';
import QuickLRU from 'quick-lru';
import { emitEvent } from '@/db/queries/events';
import { freezeStateOf } from '@/db/queries/frozen';
import { reportsOfTask } from '@/db/queries/reports';
import { codeState } from '@/lib/engine/change/all-checkouts';
import type { Context } from '@/lib/operations/context';
import { waitBriefly } from '@/lib/operations/shared/freshness';
import { isDeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { refreshReports } from './refresh';

const AT_ONCE = 2;

// On globalThis because Next loads this module once for each of its bundles.
const shared = globalThis as { deckLookedAt?: QuickLRU<string, string> };

/**
 * Before a list shows verdicts: looks again for each task that was last looked at under other code. A page does not
 * wait long for that, so the answer says which tasks are still to be read.
 */
export async function followCode(context: Context, tasks: readonly string[]): Promise<(task: string) => boolean> {
  const { knowledge } = context;
  const { hosted, stateDir } = knowledge.location;
  const state = hosted || tasks.length === 0 ? null : await codeState(knowledge);
  if (state === null) return () => false;
  shared.deckLookedAt ??= new QuickLRU({ maxSize: 10 * LIMITS.watchedTasks });
  const lookedAt = shared.deckLookedAt;
  const db = await context.records();
  // Only a later commit bears on a finished task.
  const stateFor = (task: string): string => (freezeStateOf(db, task) ? state.commits : state.all);
  const isDue = (task: string): boolean => lookedAt.get(`${stateDir} ${task}`) !== stateFor(task);
  const due = new Set(tasks.filter(isDue));
  const look = async (task: string): Promise<void> => {
    try {
      if (reportsOfTask(db, task).size > 0) await refreshReports(context, task);
      lookedAt.set(`${stateDir} ${task}`, stateFor(task));
    } catch (error) {
      // The list meets a broken file itself, and says what it is.
      if (!isDeckError(error)) throw error;
    }
  };
  const lookAtAll = async (): Promise<void> => void (await pMap([...due], look, { concurrency: AT_ONCE }));
  const late = async (): Promise<void> => emitEvent(db, { kind: 'reports.changed', subject: 'checkouts', task: null });
  if (due.size > 0)
    await (context.env.pinned ? waitBriefly(`${stateDir} ${state.all} ${[...due]}`, lookAtAll, late) : lookAtAll());
  return (task) => due.has(task) && isDue(task);
}

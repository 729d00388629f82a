import pMap from 'p-map';
import QuickLRU from 'quick-lru';
import { emitEvent } from '@/db/queries/activity';
import { freezeStateOf, reportedOutsideGit, reportsOfTask, reportTextsOf } from '@/db/queries/bundles';
import { knowledgeForTask } from '@/lib/engine/bundles/facts';
import { type ReadOptions, readChange, reportsOfChange } from '@/lib/engine/bundles/read-change';
import type { TaskRecords } from '@/lib/engine/bundles/records';
import { readCodeState } from '@/lib/engine/change/code-state';
import { combineReports } from '@/lib/engine/change/combine-reports';
import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import type { Context } from '@/lib/operations/context';
import type { Actor } from '@/lib/operations/roles';
import { waitBriefly } from '@/lib/operations/shared/freshness';
import { rootOf } from '@/lib/services/team';
import { isDeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { digest } from '@/lib/system/names';
import { reportMount } from './record-mount';
import { recordReports, sendReports } from './record-reports';
import { type TaskState, taskState } from './task-state';

// A report is this machine's word about its own disk, whoever asked to see the bundle.
export const THIS_MACHINE: Actor = { name: 'deck', role: 'member' };

/**
 * Looks at the checkouts that are at hand, stores what it sees, and returns the task's records with that.
 * A finished task freezes first, on what was seen before.
 */
export async function refreshReports(
  context: Context,
  task: string,
  { state, ...options }: ReadOptions & { state?: TaskState } = {},
): Promise<TaskRecords> {
  requireDescriptor(context.knowledge.workspace);
  const { records, role, otherTasks } = state ?? (await taskState(context, task));
  if (context.knowledge.location.hosted || (context.team() && !recordReports.roles.includes(role))) return records;
  const { change } = await readChange(knowledgeForTask(context.knowledge, records.runs), records, otherTasks, options);
  const sent = await reportsOfChange(change, records);
  const asMachine = { ...context, actor: THIS_MACHINE };
  await sendReports(asMachine, records, sent);
  await reportMount(asMachine, records.task, records.mounts ?? []);
  return { ...records, ...combineReports(records, sent) };
}

/** Before the team server judges a task. Outside a workspace there is nothing to report. */
export async function collectReports(context: Context, task: string): Promise<void> {
  if (rootOf(context.knowledge) !== null) await refreshReports(context, task);
}

const AT_ONCE = 2;

// On globalThis because Next loads this module once for each of its bundles.
const shared = globalThis as { deckRefreshedAt?: QuickLRU<string, string> };

/**
 * Before a list shows verdicts: looks again for each task that was last looked at under other code. A page does not
 * wait long for that, so the answer says which tasks are still to be read.
 */
export async function refreshOutdatedReports(
  context: Context,
  tasks: readonly string[],
): Promise<(task: string) => boolean> {
  const { knowledge } = context;
  const { hosted, stateDir } = knowledge.location;
  if (hosted || tasks.length === 0) return () => false;
  const db = await context.records();
  const state = await readCodeState(knowledge, reportedOutsideGit(db));
  if (state === null) return () => false;
  shared.deckRefreshedAt ??= new QuickLRU({ maxSize: 10 * LIMITS.watchedTasks });
  const refreshedAt = shared.deckRefreshedAt;
  // Only a later commit bears on a finished task. Another process may have stored reports of other code.
  const stateFor = (task: string): string =>
    digest([freezeStateOf(db, task) ? state.commits : state.all, ...reportTextsOf(db, task)].join());
  const isDue = (task: string): boolean => refreshedAt.get(`${stateDir} ${task}`) !== stateFor(task);
  const due = new Set(tasks.filter(isDue));
  const refresh = async (task: string): Promise<void> => {
    try {
      if (reportsOfTask(db, task).size > 0) await refreshReports(context, task);
      refreshedAt.set(`${stateDir} ${task}`, stateFor(task));
    } catch (error) {
      // The list meets a broken file itself, and says what it is.
      if (!isDeckError(error)) throw error;
    }
  };
  const refreshAll = async (): Promise<void> => void (await pMap([...due], refresh, { concurrency: AT_ONCE }));
  const late = async (): Promise<void> => emitEvent(db, { kind: 'reports.changed', subject: 'checkouts', task: null });
  if (due.size > 0)
    await (context.env.pinned ? waitBriefly(`${stateDir} ${state.all} ${[...due]}`, refreshAll, late) : refreshAll());
  return (task) => due.has(task) && isDue(task);
}

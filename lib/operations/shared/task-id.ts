import path from 'node:path';
import { TaskFinder } from '@/lib/engine/board/finder';
import { taskOfBranchNamed, tasksCheckedOut } from '@/lib/engine/change/current-task';
import { RUNNING_CHECK } from '@/lib/engine/gates/obstacles';
import { runStatus } from '@/lib/engine/runs/run-view';
import { mountManifests } from '@/lib/engine/workspace/mounted-files';
import { hasRecords as hasStoredRecords } from '@/lib/engine/workspace/records-dir';
import type { Context } from '@/lib/operations/context';
import { fileNameOf } from '@/lib/system/names';
import { collectProblem } from '@/lib/system/problems';

const finderOf = ({ knowledge }: Context): TaskFinder | null => collectProblem([], () => new TaskFinder(knowledge));

/** Opening the database would create it. */
export const hasRecords = ({ knowledge }: Context): boolean => hasStoredRecords(knowledge.location.stateDir);

/** Ids match in any case, so each task has one spelling: its board's, else that of its records. A branch's name stands for the task that it names. */
export async function canonicalTaskId(context: Context, given: string): Promise<string> {
  const finder = finderOf(context);
  const onBoard = finder?.idOf(given);
  if (onBoard !== undefined || !finder) return onBoard ?? given;
  const recorded = hasRecords(context)
    ? (await import('@/db/queries/bundles')).spellingOfTask(await context.records(), given)
    : undefined;
  if (recorded !== undefined) return recorded;
  const ofBranch = await taskOfBranchNamed(context.knowledge, given, finder.knownIds());
  return ofBranch === null ? given : canonicalTaskId(context, ofBranch);
}

/** The task of a call that names none: that of the gate that runs it, of `DECK_SESSION`, of the branch, or of the session. */
export async function currentTask(context: Context): Promise<string> {
  const { knowledge, env } = context;
  const finder = finderOf(context);
  const asking = finder && (await callingGate(context));
  if (asking) return asking.task;
  // A server's folder says nothing about its caller.
  if (!finder || env.pinned) return knowledge.session;
  if (env.vars.DECK_SESSION) return canonicalTaskId(context, knowledge.session);
  const [only, other] = await tasksCheckedOut(knowledge, finder.knownIds());
  return only && !other ? canonicalTaskId(context, only.task) : knowledge.session;
}

/** The current task if it is mounted. A mount that was made before the branch is the session's. */
export async function mountedTask(context: Context): Promise<string> {
  const { location, session } = context.knowledge;
  const manifests = mountManifests(location.stateDir).map((file) => path.basename(file, '.json'));
  const task = manifests.length > 0 ? await currentTask(context) : session;
  return manifests.includes(fileNameOf(task)) ? task : session;
}

/** The gate that is running this very command. The records have to agree, so setting the variable by hand drops nothing. */
export async function callingGate(context: Context): Promise<{ task: string; gate: string } | null> {
  const [, id, check] = context.env.vars[RUNNING_CHECK]?.match(/^(\S+) (.+)$/) ?? [];
  if (!id || !check) return null;
  const { findRun } = await import('@/db/queries/runs');
  const run = findRun(await context.records(), id);
  if (!run || runStatus(run) !== 'running' || !run.heartbeat?.running.includes(check)) return null;
  const gate = run.gates.find(({ checks }) => checks.some(({ key }) => key === check));
  return gate ? { task: run.task, gate: gate.id } : null;
}

import { knowledgeForTask } from '@/lib/engine/bundles/facts';
import { lookOf, type ReadOptions, readChange } from '@/lib/engine/bundles/read-change';
import type { TaskRecords } from '@/lib/engine/bundles/records';
import { withLook } from '@/lib/engine/change/newest';
import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import type { Actor } from '@/lib/operations/roles';
import { rootOf } from '@/lib/services/team/connection';
import { reportMount } from './record-mount';
import { asSent, recordReports } from './record-reports';
import { type TaskState, taskState } from './task-records';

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
  const { records, role, neighbours } = state ?? (await taskState(context, task));
  if (context.knowledge.location.hosted || (context.team() && !recordReports.roles.includes(role))) return records;
  const { change } = await readChange(knowledgeForTask(context.knowledge, records.runs), records, neighbours, options);
  const look = await lookOf(change, records);
  const asMachine = { ...context, actor: THIS_MACHINE };
  await call(recordReports, asMachine, asSent(records.task, look));
  await reportMount(asMachine, records.task, records.mounts ?? []);
  return { ...records, ...withLook(records, look) };
}

/** Before the team server judges a task. Outside a workspace there is nothing to report. */
export async function collectReports(context: Context, task: string): Promise<void> {
  if (rootOf(context.knowledge) !== null) await refreshReports(context, task);
}

import { knowledgeForTask, standpointForTask, worktreesOf } from '@/lib/engine/bundle/facts';
import { Look } from '@/lib/engine/bundle/look';
import { Sites } from '@/lib/engine/checkout/sites';
import { Toggles } from '@/lib/engine/toggles/resolve';
import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { reportMount } from '@/lib/operations/mount/record';
import type { Actor } from '@/lib/operations/roles';
import { rootOf } from '@/lib/operations/team/team';
import { recordReports } from './record-reports';
import { taskState } from './task-records';

// A report is this machine's word about its own disk, whoever asked to see the bundle.
export const THIS_MACHINE: Actor = { name: 'deck', role: 'member' };

/** Looks at the checkouts that are at hand, and stores what it sees. A finished task freezes first, on what was seen before. */
export async function refreshReports(context: Context, task: string, since?: string): Promise<void> {
  requireDescriptor(context.knowledge.workspace);
  const { records, role } = await taskState(context, task);
  if (context.team() && !recordReports.roles.includes(role)) return;
  const knowledge = knowledgeForTask(context.knowledge, records.runs);
  const toggles = new Toggles(knowledge, standpointForTask(knowledge, task, records.runs.at(-1)));
  const look = await Look.take(
    knowledge,
    new Sites(knowledge.workspace, worktreesOf(records.reports)),
    toggles,
    records,
    since,
  );
  await call(recordReports, { ...context, actor: THIS_MACHINE }, { task, sightings: look.sightings() });
  await reportMount({ ...context, actor: THIS_MACHINE }, task, records.mounts ?? []);
}

/** Before the team server judges a task. Outside a workspace there is nothing to report. */
export async function collectReports(context: Context, task: string): Promise<void> {
  if (rootOf(context.knowledge) !== null) await refreshReports(context, task);
}

import { NO_NEIGHBOURS, requestFor } from '@/lib/engine/bundles/read-change';
import { TaskChange } from '@/lib/engine/change/task-change';
import type { Context } from '@/lib/operations/context';
import { hasRecords } from '@/lib/operations/shared/task-id';
import { taskState } from './task-records';

/** The working copies that hold a task's work, in the checkouts that have more than one. */
export async function worktreesOfTask(context: Context, task: string): Promise<readonly string[]> {
  const none = { task, runs: [], snapshots: new Map(), reports: new Map(), waivers: [] };
  const { records, neighbours } = hasRecords(context)
    ? await taskState(context, task)
    : { records: none, neighbours: NO_NEIGHBOURS };
  const change = await TaskChange.read(context.knowledge, requestFor(context.knowledge, records, neighbours));
  return change.locator.chosen;
}

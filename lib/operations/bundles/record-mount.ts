import * as z from 'zod';
import { inTransaction } from '@/db/open';
import { emitEvent } from '@/db/queries/activity';
import { mountsOfTask, putMountReport } from '@/db/queries/mounts';
import { isLive, type MountReport, mountReportOf, mountReportSchema } from '@/lib/engine/mounts/report';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { unique } from '@/lib/system/words';

export const recordMount = defineOperation({
  name: 'mounts.record',
  summary: 'Take in what a machine has mounted for a task',
  roles: MAY.sendEvidence,
  action: 'record a mount',
  runs: 'records',
  upload: true,
  input: z.object({ task: taskInput, report: mountReportSchema }),
  output: z.object({ changed: z.boolean() }),
  outboxLabel: ({ task, report }) => `the mount report of ${task} from ${report.at}`,
  async run(context, { task, report: fresh }) {
    const db = await context.records();
    const comparable = (report: MountReport | undefined): string => JSON.stringify({ ...report, at: null });
    return inTransaction(db, () => {
      const before = mountsOfTask(db, task).find(({ machine }) => machine === fresh.machine);
      // What the task named outlives its mount, because its reach does.
      const report = { ...fresh, named: isLive(fresh) ? fresh.named : unique(before?.named ?? []) };
      const changed = comparable(before) !== comparable(report);
      putMountReport(db, task, report);
      if (changed) emitEvent(db, { kind: 'reports.changed', subject: task, task });
      return { changed };
    });
  },
});

/** Tells the records what is mounted here now. With `stored`, only if either side knows of a mount. */
export async function reportMount(context: Context, task: string, stored?: readonly MountReport[]): Promise<void> {
  if (context.knowledge.location.hosted) return;
  const report = mountReportOf(context.knowledge, task);
  if (stored && !isLive(report) && !stored.some((each) => each.machine === report.machine && isLive(each))) return;
  await call(recordMount, context, { task, report });
}

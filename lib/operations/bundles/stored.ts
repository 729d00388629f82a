import * as z from 'zod';
import type { Db } from '@/db/open';
import { laterSighting } from '@/db/queries/reports';
import { TaskFinder } from '@/lib/engine/board/finder';
import { buildBundle } from '@/lib/engine/bundle/build';
import { type Bundle, bundleSchema } from '@/lib/engine/bundle/schema';
import { afterLaterSighting } from '@/lib/engine/checkout/report';
import type { Knowledge } from '@/lib/engine/knowledge';
import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import { storedCost } from '@/lib/operations/cost/show';
import { taskInput } from '@/lib/operations/inputs';
import { storedTrends } from '@/lib/operations/metrics/trends';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { frozenBundle } from './freeze';
import { recordsOfTask } from './records';

export const storedBundle = defineOperation({
  name: 'bundles.stored',
  summary: "A task's bundle from the stored reports, without a look at any checkout",
  roles: MAY.read,
  runs: 'records',
  input: z.object({
    task: taskInput,
    leave_out_gate: z.string().optional(),
    /** As it would be if it were not frozen. */
    thawed: z.boolean().default(false),
  }),
  output: bundleSchema,
  run: async (context, { task, leave_out_gate, thawed }) =>
    thawed
      ? liveBundle(await context.records(), context.knowledge, task)
      : bundleFromStore(await context.records(), context.knowledge, task, { leaveOutGate: leave_out_gate }),
});

export function bundleFromStore(
  db: Db,
  knowledge: Knowledge,
  task: string,
  { leaveOutGate, finder = new TaskFinder(knowledge) }: { leaveOutGate?: string | undefined; finder?: TaskFinder } = {},
): Bundle {
  requireDescriptor(knowledge.workspace);
  const bundle = frozenBundle(db, knowledge, task, finder) ?? liveBundle(db, knowledge, task, finder, leaveOutGate);
  return { ...bundle, cost: storedCost(db, task) };
}

/** As it would be if it were not frozen. */
export function liveBundle(
  db: Db,
  knowledge: Knowledge,
  task: string,
  finder = new TaskFinder(knowledge),
  leaveOutGate?: string,
): Bundle {
  const records = recordsOfTask(db, knowledge, task, finder);
  const reports = new Map(
    [...records.reports].map(([repo, report]) => [repo, afterLaterSighting(report, laterSighting(db, task, report))]),
  );
  return buildBundle(knowledge, { ...records, reports, trends: storedTrends(db, knowledge) }, leaveOutGate);
}

import * as z from 'zod';
import { pageOfTasks } from '@/db/queries/runs';
import { TaskFinder } from '@/lib/engine/board/finder';
import { bundleSchema } from '@/lib/engine/bundle/schema';
import { runSummarySchema } from '@/lib/engine/evidence/run-view';
import { defineOperation } from '@/lib/operations/operation';
import { refreshFollowed } from '@/lib/operations/pulls/fetch';
import { MAY } from '@/lib/operations/roles';
import { settleFreezes } from './freeze';
import { bundleFromStore } from './stored';

const { task, verdict, frozen, pull_requests, pull_status, change, verification } = bundleSchema.shape;

export const listBundles = defineOperation({
  name: 'bundles.list',
  summary: 'The verdict of each task that has a run, from the stored reports',
  roles: MAY.read,
  runs: 'records',
  input: z.object({
    page: z.coerce.number().int().min(1).default(1),
    /** `finished`: done or merged, and so frozen. */
    state: z.enum(['all', 'in_flight', 'finished']).default('all'),
    limit: z.coerce.number().int().min(1).max(200).default(25),
  }),
  output: z.object({
    bundles: z.array(
      z.object({
        task: task.pick({ id: true, title: true }),
        verdict,
        frozen,
        pull_requests,
        pull_status,
        change: change.pick({ reached: true, touched: true }),
        verification: verification.pick({
          level: true,
          configured_level: true,
          rungs: true,
          summary: true,
          required: true,
          passed: true,
        }),
        last_run: runSummarySchema.nullable(),
      }),
    ),
    total: z.number(),
    page: z.number(),
    pages: z.number(),
  }),
  async run(context, { page, limit, state }) {
    const db = await context.records();
    await refreshFollowed(context);
    const finder = new TaskFinder(context.knowledge);
    settleFreezes(db, context.knowledge, finder);
    const { tasks, total } = pageOfTasks(
      db,
      (page - 1) * limit,
      limit,
      state === 'all' ? undefined : state === 'finished',
    );
    const bundles = tasks.map((id) => bundleFromStore(db, context.knowledge, id, { finder }));
    const listed = bundles.map((bundle) => ({ ...bundle, last_run: bundle.verification.runs[0] ?? null }));
    return { bundles: listed, total, page, pages: Math.max(1, Math.ceil(total / limit)) };
  },
});

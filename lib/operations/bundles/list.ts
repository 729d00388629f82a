import * as z from 'zod';
import type { Db } from '@/db/open';
import { hasRuns, pageOfTasks } from '@/db/queries/runs';
import { TaskFinder } from '@/lib/engine/board/finder';
import { bundleSchema } from '@/lib/engine/bundles/schema';
import { NO_SESSION } from '@/lib/engine/change/task-names';
import type { Knowledge } from '@/lib/engine/knowledge';
import { runSummarySchema } from '@/lib/engine/runs/run-view';
import { byNumber } from '@/lib/operations/api';
import type { Context } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { refreshFollowedPulls } from './follow-pulls';
import { syncFreezes } from './freeze';
import { refreshOutdatedReports } from './refresh';
import { bundleFromStore } from './stored';

const { task, verdict, frozen, pull_requests, pull_status, change, verification } = bundleSchema.shape;

const listedBundleSchema = z.object({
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
});
type ListedBundle = z.infer<typeof listedBundleSchema>;

/** What a list shows of a task's bundle. */
export function listedBundle(
  db: Db,
  knowledge: Knowledge,
  id: string,
  finder: TaskFinder,
  isOutdated: boolean,
): ListedBundle {
  const bundle = bundleFromStore(db, knowledge, id, { finder, isOutdated });
  return listedBundleSchema.parse({ ...bundle, last_run: bundle.verification.runs[0] ?? null });
}

export const listBundles = defineOperation({
  name: 'bundles.list',
  summary: 'The verdict of each task that has a run. It follows the code where the checkouts are at hand',
  roles: MAY.read,
  runs: 'records',
  input: z.object({
    page: z.coerce.number().int().min(1).default(1),
    /** `finished`: done or merged, and so frozen. */
    state: z.enum(['all', 'in_flight', 'finished']).default('all'),
    limit: z.coerce.number().int().min(1).max(200).default(25),
  }),
  output: z.object({
    bundles: z.array(listedBundleSchema),
    total: z.number(),
    page: z.number(),
    pages: z.number(),
  }),
  api: { route: 'GET /bundles', nextPage: byNumber, query: ['page', 'limit', 'state'] },
  async run(context, { page, limit, state }) {
    const db = await context.records();
    await refreshFollowedPulls(context);
    const finder = new TaskFinder(context.knowledge);
    syncFreezes(db, context.knowledge, finder);
    const without = state !== 'finished' && (await isBaseRun(context, finder)) ? NO_SESSION : undefined;
    const pageNow = (): ReturnType<typeof pageOfTasks> =>
      pageOfTasks(db, (page - 1) * limit, limit, state === 'all' ? undefined : state === 'finished', without);
    const isOutdated = await refreshOutdatedReports(context, pageNow().tasks);
    // A refresh can find that a task has merged.
    const { tasks, total } = pageNow();
    const listed = tasks.map((id) => listedBundle(db, context.knowledge, id, finder, isOutdated(id)));
    return { bundles: listed, total, page, pages: Math.max(1, Math.ceil(total / limit)) };
  },
});

/** Gates that ran with no task and no change left nothing to merge, so they are listed only while one fails. */
async function isBaseRun(context: Context, finder: TaskFinder): Promise<boolean> {
  const db = await context.records();
  if (!hasRuns(db, NO_SESSION)) return false;
  const isOutdated = await refreshOutdatedReports(context, [NO_SESSION]);
  const { change, verdict } = listedBundle(db, context.knowledge, NO_SESSION, finder, isOutdated(NO_SESSION));
  return change.touched.length === 0 && !verdict.blockers.some(({ kind }) => kind === 'failed');
}

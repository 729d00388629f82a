import * as z from 'zod';
import { hasRuns, pageOfTasks } from '@/db/queries/runs';
import { TaskFinder } from '@/lib/engine/board/finder';
import { NO_SESSION } from '@/lib/engine/change/naming';
import { byNumber } from '@/lib/operations/api';
import { refreshFollowed } from '@/lib/operations/bundles/pulls/fetch';
import type { Context } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { followCode } from './follow-code';
import { settleFreezes } from './freeze';
import { listedBundle, listedBundleSchema } from './listed';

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
    await refreshFollowed(context);
    const finder = new TaskFinder(context.knowledge);
    settleFreezes(db, context.knowledge, finder);
    const without = state !== 'finished' && (await isBaseRun(context, finder)) ? NO_SESSION : undefined;
    const pageNow = (): ReturnType<typeof pageOfTasks> =>
      pageOfTasks(db, (page - 1) * limit, limit, state === 'all' ? undefined : state === 'finished', without);
    const isOutdated = await followCode(context, pageNow().tasks);
    // A look can find that a task has merged.
    const { tasks, total } = pageNow();
    const listed = tasks.map((id) => listedBundle(db, context.knowledge, id, finder, isOutdated(id)));
    return { bundles: listed, total, page, pages: Math.max(1, Math.ceil(total / limit)) };
  },
});

/** Gates that ran with no task and no change left nothing to merge, so they are listed only while one fails. */
async function isBaseRun(context: Context, finder: TaskFinder): Promise<boolean> {
  const db = await context.records();
  if (!hasRuns(db, NO_SESSION)) return false;
  const isOutdated = await followCode(context, [NO_SESSION]);
  const { change, verdict } = listedBundle(db, context.knowledge, NO_SESSION, finder, isOutdated(NO_SESSION));
  return change.touched.length === 0 && !verdict.blockers.some(({ kind }) => kind === 'failed');
}

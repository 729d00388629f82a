import * as z from 'zod';
import type { Db } from '@/db/open';
import type { TaskFinder } from '@/lib/engine/board/finder';
import { bundleSchema } from '@/lib/engine/bundles/schema';
import type { Knowledge } from '@/lib/engine/knowledge';
import { runSummarySchema } from '@/lib/engine/runs/run-view';
import { bundleFromStore } from './stored';

const { task, verdict, frozen, pull_requests, pull_status, change, verification } = bundleSchema.shape;

export const listedBundleSchema = z.object({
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

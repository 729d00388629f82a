import * as z from 'zod';
import { pageOfRuns } from '@/db/queries/runs';
import { runSummarySchema, viewRun } from '@/lib/engine/evidence/run-view';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';

export const listRuns = defineOperation({
  name: 'runs.list',
  summary: 'Runs, newest first',
  roles: MAY.read,
  runs: 'records',
  input: z.object({
    task: z.string().optional(),
    repo: z.string().optional(),
    before: z.coerce.number().int().positive().optional(),
    limit: z.coerce.number().int().min(1).max(200).default(30),
  }),
  /** `next` is the `before` of the following page. */
  output: z.object({ runs: z.array(runSummarySchema), next: z.number().nullable() }),
  async run(context, { limit, ...filter }) {
    const { runs, next } = pageOfRuns(await context.records(), filter, limit);
    return { runs: runs.map(viewRun), next };
  },
});

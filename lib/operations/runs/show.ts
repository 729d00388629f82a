import * as z from 'zod';
import { findRun, pageOfRuns } from '@/db/queries/runs';
import { currentTests, hasTests, withCurrentTests } from '@/lib/engine/bundles/check-tests';
import { gatherFacts } from '@/lib/engine/bundles/facts';
import type { Run } from '@/lib/engine/runs/records';
import { type RunSummary, runSummarySchema, runViewSchema, viewRun } from '@/lib/engine/runs/run-view';
import { byCursor } from '@/lib/operations/api';
import type { Context } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { recordsOfTask } from '@/lib/operations/shared/task-records';
import { cached } from '@/lib/system/cache';
import { DeckError } from '@/lib/system/errors';
import { collectProblem } from '@/lib/system/problems';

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
  api: { route: 'GET /runs', nextPage: byCursor(), query: ['task', 'repo', 'before', 'limit'] },
  async run(context, { limit, ...filter }) {
    const db = await context.records();
    const { runs, next } = pageOfRuns(db, filter, limit);
    const summaries = runs.flatMap(({ id, ended }) => {
      const summarize = (): RunSummary[] =>
        [findRun(db, id) ?? []].flat().map((run) => runSummarySchema.parse(viewRun(run)));
      // A run takes no row after its end.
      return ended ? cached(`run ${id}`, [db], summarize) : summarize();
    });
    return { runs: summaries, next };
  },
});

export const showRun = defineOperation({
  name: 'runs.show',
  summary: 'One run: every gate that was weighed, in every repository',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ id: z.string() }),
  output: runViewSchema,
  api: { route: 'GET /runs/{id}' },
  async run(context, { id }) {
    const [db, { knowledge }] = [await context.records(), context];
    const run = viewRun(await requireRun(context, id));
    if (run.mode === 'base' || !hasTests(run)) return run;
    // A broken file costs the base's counts, and not the run's page.
    const facts = collectProblem([], () => gatherFacts(knowledge, recordsOfTask(db, knowledge, run.task)));
    return facts ? withCurrentTests(run, currentTests(facts)) : run;
  },
});

export async function requireRun(context: Context, id: string): Promise<Run> {
  const run = findRun(await context.records(), id);
  if (!run) throw new DeckError('not_found', `There is no run "${id}".`, 'Pick one from the list of runs.');
  return run;
}

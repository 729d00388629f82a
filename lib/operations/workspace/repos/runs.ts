import * as z from 'zod';
import { findRun, pageOfRuns } from '@/db/queries/runs';
import { cellSchema, runSummarySchema, viewRun } from '@/lib/engine/runs/run-view';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';

const RECENT = 6;

export const repoRuns = defineOperation({
  name: 'repos.runs',
  summary: 'The latest runs with a result in one repository, and how each gate fared there',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ repo: z.string() }),
  output: z.object({
    runs: z.array(
      runSummarySchema.extend({ here: z.array(z.object({ gate: z.string(), status: cellSchema.shape.status })) }),
    ),
  }),
  api: { route: 'GET /repos/{repo}/runs', about: 'For all of them, use `GET /runs?repo=`.' },
  async run(context, { repo }) {
    const db = await context.records();
    const runs = pageOfRuns(db, { repo }, RECENT)
      .runs.flatMap(({ id }) => findRun(db, id) ?? [])
      .map(viewRun);
    return {
      runs: runs.map((run) => ({
        ...run,
        here: run.gates.flatMap(({ id, cells }) =>
          cells
            .filter((cell) => cell.repo === repo && cell.status !== 'skipped')
            .map(({ status }) => ({ gate: id, status })),
        ),
      })),
    };
  },
});

import * as z from 'zod';
import { findRun } from '@/db/queries/runs';
import type { Run } from '@/lib/engine/runs/records';
import { runViewSchema, viewRun } from '@/lib/engine/runs/run-view';
import type { Context } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';

export const showRun = defineOperation({
  name: 'runs.show',
  summary: 'One run: every gate that was weighed, in every repository',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ id: z.string() }),
  output: runViewSchema,
  api: { route: 'GET /runs/{id}' },
  run: async (context, { id }) => viewRun(await requireRun(context, id)),
});

export async function requireRun(context: Context, id: string): Promise<Run> {
  const run = findRun(await context.records(), id);
  if (!run) throw new DeckError('not_found', `There is no run "${id}".`, 'Pick one from the list of runs.');
  return run;
}

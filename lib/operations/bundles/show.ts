import * as z from 'zod';
import { findRun } from '@/db/queries/runs';
import { bundleSchema } from '@/lib/engine/bundle/schema';
import { statusOf } from '@/lib/engine/evidence/run-view';
import { RUNNING_CHECK } from '@/lib/engine/gates/readiness';
import { freshnessInput } from '@/lib/operations/board/current';
import { fetchTask } from '@/lib/operations/board/fetch';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { frozenBundle } from './freeze';
import { refreshReports } from './refresh';
import { storedBundle } from './stored';

const sinceInput = z
  .string()
  .regex(
    /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?$/,
    'write a time such as 2026-03-02T09:00',
  )
  // A date alone would be read as UTC, and every other time without a zone as local.
  .transform((time) => new Date(time.length === 10 ? `${time}T00:00` : time))
  .pipe(z.date('that is not a time on the calendar'))
  .transform((date) => date.toISOString());

export const showBundle = defineOperation({
  name: 'bundles.show',
  summary: 'Whether a task can merge, after a fresh look at the checkouts at hand',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ task: taskInput.optional(), since: sinceInput.optional(), freshness: freshnessInput }),
  output: bundleSchema,
  async run(context, input) {
    const asking = await askingGate(context);
    const task = input.task ?? asking?.task ?? context.knowledge.session;
    await fetchTask(context, task, input.freshness);
    const frozen = frozenBundle(await context.records(), context.knowledge, task);
    if (frozen) return frozen;
    await refreshReports(context, task, input.since);
    return call(storedBundle, context, { task, leave_out_gate: asking?.task === task ? asking.gate : undefined });
  },
});

/** The gate that is running this very command. The records have to agree, so setting the variable by hand drops nothing. */
async function askingGate(context: Context): Promise<{ task: string; gate: string } | null> {
  const [, id, check] = context.env.vars[RUNNING_CHECK]?.match(/^(\S+) (.+)$/) ?? [];
  const run = id && check ? findRun(await context.records(), id) : undefined;
  if (!run || !check || statusOf(run) !== 'running' || !run.heartbeat?.running.includes(check)) return null;
  const gate = run.gates.find(({ checks }) => checks.some(({ key }) => key === check));
  return gate ? { task: run.task, gate: gate.id } : null;
}

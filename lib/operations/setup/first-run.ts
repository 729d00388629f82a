import * as z from 'zod';
import { enqueueJob } from '@/db/queries/jobs';
import { taskState } from '@/lib/operations/bundles/task-records';
import { call } from '@/lib/operations/call';
import { prepareRun } from '@/lib/operations/gates/prepare';
import { runGates } from '@/lib/operations/gates/run';
import { taskInput } from '@/lib/operations/inputs';
import type { JobKind } from '@/lib/operations/jobs/job';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { requireOwnCheckouts } from './adopt';

const payloadSchema = z.object({ task: z.string(), by: z.string() });

/** Only the guided set-up calls this. It carries no command: those come from the packs. */
export const startFirstRun = defineOperation({
  name: 'gates.start',
  summary: "Have this machine's server run the gates for a task, in the background",
  roles: MAY.administer,
  runs: 'checkout',
  input: z.object({ task: taskInput }),
  output: z.object({ task: z.string() }),
  async run(context, { task }) {
    requireOwnCheckouts(context);
    // Refuses now what the job could tell nobody.
    await prepareRun(context.knowledge, await taskState(context, task), {
      repos: [],
      only: [],
      stale: false,
    });
    const payload = { task, by: context.actor.name };
    enqueueJob(await context.records(), { kind: firstRun.name, key: `gates ${task}`, lane: 'gates', payload });
    return { task };
  },
});

export const firstRun: JobKind = {
  name: 'gates',
  async run(context, payload) {
    const { task, by } = payloadSchema.parse(payload);
    await call(runGates, { ...context, actor: { ...context.actor, name: by } }, { task, keep_going: true });
    return null;
  },
};

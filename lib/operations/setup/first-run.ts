import * as z from 'zod';
import type { Db } from '@/db/open';
import { allJobs, dropLane, enqueueJob, findJob } from '@/db/queries/jobs';
import { runsOfTask } from '@/db/queries/runs';
import { NO_SESSION } from '@/lib/engine/change/task-names';
import { taskState } from '@/lib/operations/bundles/task-state';
import { call } from '@/lib/operations/call';
import { prepareRun } from '@/lib/operations/gates/prepare';
import { runGates } from '@/lib/operations/gates/run';
import { noInput, taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import type { JobKind } from '@/lib/operations/shared/jobs';
import { requireOwnCheckouts } from './adopt';

const LANE = 'gates';
const STOP_POLL_MS = 300;

const payloadSchema = z.object({ task: z.string(), by: z.string() });
const keyOf = (task: string): string => `gates ${task}`;

/** The set-up's run that waits or is under way, or why it broke off. There is one at most. */
export function firstRunState(db: Db): { task: string | null; error: string | null } {
  const job = allJobs(db).find(({ lane }) => lane === LANE);
  if (!job?.runAt || job.error) return { task: null, error: job?.error ?? null };
  const { task } = payloadSchema.parse(job.payload);
  const last = runsOfTask(db, task).at(-1);
  // A job outlasts its run by a moment, and its own end is no event that would draw a page again.
  return { task: last?.end && last.started >= job.runAt ? null : task, error: null };
}

/** Only the guided set-up calls this. It carries no command: those come from the packs. */
export const startFirstRun = defineOperation({
  name: 'gates.start',
  summary: "Have this machine's server run the gates, in the background",
  roles: MAY.administer,
  action: 'have the server run the gates',
  runs: 'checkout',
  /** With no task they run as in a terminal on a base branch: in every repository. */
  input: z.object({ task: taskInput.default(NO_SESSION) }),
  output: z.object({ task: z.string() }),
  async run(context, { task }) {
    requireOwnCheckouts(context);
    // Refuses now what the job could tell only later.
    await prepareRun(context.knowledge, await taskState(context, task), { repos: [], only: [], stale: false });
    const db = await context.records();
    const running = firstRunState(db).task;
    // A second press starts no second run.
    if (running !== null) return { task: running };
    dropLane(db, LANE);
    enqueueJob(db, { kind: firstRun.name, key: keyOf(task), lane: LANE, payload: { task, by: context.actor.name } });
    return { task };
  },
});

/** For a command that never ends, such as a test runner that watches for changes. */
export const stopFirstRun = defineOperation({
  name: 'gates.stop',
  summary: "Stop the gates that this machine's server is running",
  roles: MAY.administer,
  action: "stop the server's run of the gates",
  runs: 'checkout',
  input: noInput,
  output: z.object({}),
  form: true,
  async run(context) {
    requireOwnCheckouts(context);
    dropLane(await context.records(), LANE);
    return {};
  },
});

export const firstRun: JobKind = {
  name: 'gates',
  async run(context, payload) {
    const { task, by } = payloadSchema.parse(payload);
    const db = await context.records();
    const leaseNow = (): string | null | undefined => findJob(db, keyOf(task))?.lease;
    const [stopped, lease] = [new AbortController(), leaseNow()];
    const poll = setInterval(() => leaseNow() !== lease && stopped.abort(), STOP_POLL_MS);
    const signal = AbortSignal.any([stopped.signal, ...(context.signal ? [context.signal] : [])]);
    try {
      await call(runGates, { ...context, signal, actor: { ...context.actor, name: by } }, { task, keep_going: true });
    } finally {
      clearInterval(poll);
    }
    return null;
  },
};

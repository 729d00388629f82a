import path from 'node:path';
import * as z from 'zod';
import type { Db } from '@/db/open';
import { allJobs, dropLane, enqueueJob, findJob } from '@/db/queries/jobs';
import { findRun, pageOfRuns, runsOfTask } from '@/db/queries/runs';
import { TaskFinder } from '@/lib/engine/board/finder';
import { bundleSchema } from '@/lib/engine/bundles/schema';
import { statusOfCopy } from '@/lib/engine/change/all-checkouts';
import { NO_SESSION } from '@/lib/engine/change/task-names';
import { gitCommand } from '@/lib/engine/change/working-copy';
import { covers } from '@/lib/engine/packs/gates';
import { runSummarySchema, viewRun } from '@/lib/engine/runs/run-view';
import {
  checkedOutTaskSchema,
  checkedOutTasks,
  setupResultOf,
  setupResultSchema,
  type UncommittedCollection,
} from '@/lib/engine/setup/guided/result';
import { ownGates, untrackedWrittenBy } from '@/lib/engine/setup/own-gates';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { defaultRepos, requireDescriptor } from '@/lib/engine/workspace/workspace';
import { showBundle } from '@/lib/operations/bundles/show';
import { taskState } from '@/lib/operations/bundles/task-state';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { prepareRun } from '@/lib/operations/gates/prepare';
import { runGates } from '@/lib/operations/gates/run';
import { noInput, taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import type { JobKind } from '@/lib/operations/shared/jobs';
import { isInside, realPath } from '@/lib/system/files';
import { globMatcher } from '@/lib/system/glob';
import { unique } from '@/lib/system/words';
import { requireOwnCheckouts } from './own-checkouts';

const LANE = 'gates';
const STOP_POLL_MS = 300;

const payloadSchema = z.object({ task: z.string(), by: z.string() });
const jobKeyOf = (task: string): string => `gates ${task}`;

/** The set-up's run that waits or is under way, or why it broke off. There is one at most. */
function firstRunState(db: Db): { task: string | null; error: string | null } {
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
    enqueueJob(db, {
      kind: firstRunJob.name,
      key: jobKeyOf(task),
      lane: LANE,
      payload: { task, by: context.actor.name },
    });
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

export const firstRunJob: JobKind = {
  name: 'gates',
  async run(context, payload) {
    const { task, by } = payloadSchema.parse(payload);
    const db = await context.records();
    const leaseNow = (): string | null | undefined => findJob(db, jobKeyOf(task))?.lease;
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

const RUNS_SEARCHED = 20;

const names = z.array(z.string());
const writtenSchema = z.object({ gate: z.string(), files: names, outputs: names });

export const setupOutcome = defineOperation({
  name: 'workspace.outcome',
  summary: 'What the last step of the set-up would run, and how its run has ended',
  roles: MAY.administer,
  action: 'open the guided set-up',
  runs: 'checkout',
  input: z.object({ task: z.string().optional() }),
  output: z.object({
    at_hand: z.array(checkedOutTaskSchema),
    /** The one of them that was asked for, else the first. Null with no change in hand. */
    chosen: checkedOutTaskSchema.nullable(),
    task: z.string(),
    is_running: z.boolean(),
    /** Why the server could not do the run. */
    error: z.string().nullable(),
    last_run: runSummarySchema.nullable(),
    /** Null until a run has ended. */
    result: z
      .object({
        ending: setupResultSchema,
        bundle: bundleSchema,
        /** Untracked `files` that a gate wrote, and the `outputs` with which it may. */
        written: z.array(writtenSchema),
        /** A repository for a first change. */
        example_dir: z.string().nullable(),
        /** Null when all of the collection is committed. */
        commit_command: z.string().nullable(),
      })
      .nullable(),
  }),
  async run(context, input) {
    requireOwnCheckouts(context);
    const { knowledge } = context;
    const { workspace } = knowledge;
    requireDescriptor(workspace);
    const at_hand = await checkedOutTasks(knowledge, new TaskFinder(knowledge).knownIds());
    const db = await context.records();
    const job = firstRunState(db);
    const chosen = at_hand.find((each) => each.task === (input.task ?? job.task)) ?? at_hand[0] ?? null;
    const task = chosen?.task ?? NO_SESSION;
    const last = runsOfTask(db, task).at(-1);
    const last_run = last ? viewRun(last) : null;
    const is_running = job.task !== null || last_run?.status === 'running';
    const answer = { at_hand, chosen, task, is_running, error: job.error, last_run, result: null };
    if (is_running || !last) return answer;

    const bundle = await call(showBundle, context, { task, freshness: 'recent' });
    const locator = new UnitLocator(workspace);
    const open = await uncommittedCollection(context);
    const ending = setupResultOf(bundle, defaultRepos(workspace), locator, open);
    const example = ending.checked.find(({ gates, commit }) => commit && gates.length > 0);
    const result = {
      ending,
      bundle,
      written: await writtenFiles(context, locator),
      commit_command: open?.command ?? null,
      example_dir: example ? locator.of(example.repo).dir : null,
    };
    return { ...answer, result };
  },
});

async function writtenFiles(context: Context, locator: UnitLocator): Promise<z.infer<typeof writtenSchema>[]> {
  const { knowledge } = context;
  const db = await context.records();
  // Not only the last: a second run finds the files in place, and changes nothing.
  const runs = pageOfRuns(db, {}, RUNS_SEARCHED).runs.flatMap(({ id }) => findRun(db, id) ?? []);
  const found = ownGates(knowledge).map(async (gate) => {
    const repos = knowledge.graph.names.filter((repo) => covers(gate, repo));
    const globs = await Promise.all(repos.map((repo) => untrackedWrittenBy(gate.id, runs, locator, repo)));
    const declared = gate.entry.outputs ?? [];
    const isDeclared = globMatcher(declared);
    const files = unique(globs.flat()).filter((glob) => !isDeclared(glob));
    return files.length > 0 ? [{ gate: gate.id, files, outputs: [...declared, ...files] }] : [];
  });
  return (await Promise.all(found)).flat();
}

async function uncommittedCollection({
  knowledge: { workspace },
  env,
}: Context): Promise<UncommittedCollection | null> {
  const [dir] = workspace.packsRoots;
  if (!dir) return null;
  const commit = [
    ['add', '--all', '.'],
    ['commit', '--message', 'Set up deck', '.'],
  ];
  const top = findCheckout(dir)?.top;
  if (!top) return isInside(dir, workspace.root) ? null : { top, command: gitCommand(dir, ['init'], ...commit) };
  const open = await statusOfCopy(top, env.vars);
  return open.some(({ file }) => isInside(realPath(dir), path.join(top, file)))
    ? { top, command: gitCommand(dir, ...commit) }
    : null;
}

import * as z from 'zod';
import { findRun } from '@/db/queries/runs';
import { type Bundle, bundleSchema } from '@/lib/engine/bundle/schema';
import { statusOf } from '@/lib/engine/evidence/run-view';
import { RUNNING_CHECK } from '@/lib/engine/gates/readiness';
import { isOpen, pullSchema } from '@/lib/engine/pulls/record';
import { requireDescriptor, requireRepo } from '@/lib/engine/workspace/workspace';
import { freshnessInput } from '@/lib/operations/board/current';
import type { Context } from '@/lib/operations/context';
import { taskInput, timeInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { hasMoved } from '@/lib/operations/pulls/fetch';
import { followPulls } from '@/lib/operations/pulls/follow';
import { MAY } from '@/lib/operations/roles';
import { currentBundle } from './current';
import { refreshReports } from './refresh';
import { taskState } from './task-records';

export const shownBundleSchema = bundleSchema.extend({
  /** Only with `pr`. Empty when none is open. */
  pull_request: z.union([pullSchema, z.object({})]).optional(),
});

export const showBundle = defineOperation({
  name: 'bundles.show',
  summary: 'Whether a task can merge, after a fresh look at the checkouts at hand',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({
    task: taskInput.optional(),
    since: timeInput.optional(),
    freshness: freshnessInput,
    /** Look the pull requests up, and follow them from now on. */
    pr: z.boolean().default(false),
    /** Whose pull request `pull_request` gives. */
    repo: z.string().optional(),
  }),
  output: shownBundleSchema,
  async run(context, { since, freshness, pr, repo, ...input }) {
    const { knowledge } = context;
    requireDescriptor(knowledge.workspace);
    if (repo !== undefined) requireRepo(knowledge.workspace, repo);
    const asking = await askingGate(context);
    const task = input.task ?? asking?.task ?? knowledge.session;
    // GitHub before the checkouts: after a merge they may be back on main.
    const [, isIn] = await Promise.all([
      taskState(context, task, freshness),
      followPulls(context, task, pr ? 'anew' : freshness),
    ]);
    if (!(await taskState(context, task)).isFrozen) {
      await refreshReports(context, task, since);
      if (isIn && hasMoved(knowledge, (await taskState(context, task)).records))
        await followPulls(context, task, pr ? 'live' : freshness);
    }
    const bundle = await currentBundle(context, {
      task,
      leave_out_gate: asking?.task === task ? asking.gate : undefined,
    });
    return pr ? withFirstOpen(context, bundle, repo) : bundle;
  },
});

/** Adds the first open pull request in merge order, or that of one repository. */
export async function withFirstOpen(
  context: Context,
  bundle: Bundle,
  repo: string | undefined,
): Promise<z.infer<typeof shownBundleSchema>> {
  const homes = (await taskState(context, bundle.task.id)).records.pulls?.homes ?? [];
  const beside = homes.find(({ units }) => units.includes(repo ?? ''))?.units ?? [];
  const isWanted = (unit: string): boolean => repo === undefined || beside.includes(unit);
  return {
    ...bundle,
    pull_request: bundle.pull_requests.filter(isOpen).find(({ repos }) => repos.some(isWanted)) ?? {},
  };
}

/** The gate that is running this very command. The records have to agree, so setting the variable by hand drops nothing. */
async function askingGate(context: Context): Promise<{ task: string; gate: string } | null> {
  const [, id, check] = context.env.vars[RUNNING_CHECK]?.match(/^(\S+) (.+)$/) ?? [];
  const run = id && check ? findRun(await context.records(), id) : undefined;
  if (!run || !check || statusOf(run) !== 'running' || !run.heartbeat?.running.includes(check)) return null;
  const gate = run.gates.find(({ checks }) => checks.some(({ key }) => key === check));
  return gate ? { task: run.task, gate: gate.id } : null;
}

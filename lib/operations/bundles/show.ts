import * as z from 'zod';
import { bundleMarkdown } from '@/lib/engine/bundles/markdown';
import { type Bundle, bundleSchema } from '@/lib/engine/bundles/schema';
import { fetchBases } from '@/lib/engine/change/all-checkouts';
import { isOpen, pullSchema } from '@/lib/engine/change/pull';
import { requireDescriptor, requireRepo } from '@/lib/engine/workspace/workspace';
import { plainText } from '@/lib/operations/api';
import { hasMoved } from '@/lib/operations/bundles/pulls/fetch';
import { followPulls } from '@/lib/operations/bundles/pulls/follow';
import type { Context } from '@/lib/operations/context';
import { taskInput, timeInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { freshnessInput } from '@/lib/operations/shared/freshness';
import { requireKnownTask } from '@/lib/operations/shared/known-task';
import { callingGate } from '@/lib/operations/shared/task-id';
import { DeckError } from '@/lib/system/errors';
import { currentBundle } from './current';
import { refreshReports } from './refresh';
import { bundleAfterLook } from './stored';
import { taskState } from './task-records';

export const shownBundleSchema = bundleSchema.extend({
  /** Only with `pr`. Empty when none is open. */
  pull_request: z.union([pullSchema, z.object({})]).optional(),
});

export const fetchInput = z.boolean().default(false).describe('Fetch the bases first. Only where the checkouts are.');

/** Returns when the remotes were asked. */
export async function fetchFirst(context: Context): Promise<string> {
  if (context.remote || context.knowledge.location.hosted)
    throw new DeckError(
      'refused',
      'A server fetches for no request.',
      'Run "deck bundle --fetch" where the checkouts are.',
    );
  const asked = new Date().toISOString();
  await fetchBases(context.knowledge);
  return asked;
}

export const showBundle = defineOperation({
  name: 'bundles.show',
  summary: 'Whether a task can merge, after a fresh look at the checkouts at hand',
  roles: MAY.read,
  runs: 'checkout',
  takesCurrentTask: true,
  input: z.object({
    task: taskInput.optional(),
    since: timeInput.optional(),
    fetch: fetchInput,
    freshness: freshnessInput,
    /** Look the pull requests up, and follow them from now on. */
    pr: z.boolean().default(false),
    /** Whose pull request `pull_request` gives. */
    repo: z.string().optional(),
  }),
  output: shownBundleSchema,
  api: [
    {
      route: 'GET /bundles/{task}/markdown',
      about: 'As `deck bundle --markdown`, as text.',
      reply: (bundle) => plainText(bundleMarkdown(bundle)),
    },
    {
      route: 'GET /bundles/{task}',
      about: "As `deck bundle`, after a fresh look at the server's checkouts. `pr=true` looks up its pull requests.",
      query: ['pr', 'repo'],
    },
  ],
  async run(context, { task = context.knowledge.session, since, fetch, freshness, pr, repo }) {
    const { knowledge } = context;
    requireDescriptor(knowledge.workspace);
    if (repo !== undefined) requireRepo(knowledge.workspace, repo);
    const asking = await callingGate(context);
    const leave_out_gate = asking?.task === task ? asking.gate : undefined;
    // GitHub before the checkouts: after a merge they may be back on main.
    const [isIn, fetched] = await Promise.all([
      followPulls(context, task, pr ? 'anew' : freshness),
      fetch ? fetchFirst(context) : null,
    ]);
    const state = await taskState(context, task, freshness);
    // Work that only a time or a pull request finds is looked for all the same.
    if (!state.records.board?.task && state.records.runs.length === 0 && !since && !pr)
      await requireKnownTask(context, task, { freshness: 'recent' });
    const records = await refreshReports(context, task, { state, since, fetched });
    const isAskedAgain = isIn && !state.isFrozen && hasMoved(knowledge, records);
    if (isAskedAgain) {
      await followPulls(context, task, pr ? 'live' : freshness);
      // A pull request that is found only now may name another base.
      await refreshReports(context, task, { since, fetched });
    }
    const bundle =
      context.team() || isAskedAgain
        ? await currentBundle(context, { task, leave_out_gate })
        : bundleAfterLook(await context.records(), knowledge, records, leave_out_gate);
    return pr ? withFirstOpen(context, bundle, repo) : bundle;
  },
});

/** Adds the first open pull request in merge order, or that of one repository. */
export async function withFirstOpen(
  context: Context,
  bundle: Bundle,
  repo: string | undefined,
): Promise<z.infer<typeof shownBundleSchema>> {
  const homes = repo === undefined ? [] : ((await taskState(context, bundle.task.id)).records.pulls?.homes ?? []);
  const beside = homes.find(({ units }) => units.includes(repo ?? ''))?.units ?? [];
  const isWanted = (unit: string): boolean => repo === undefined || beside.includes(unit);
  return {
    ...bundle,
    pull_request: bundle.pull_requests.filter(isOpen).find(({ repos }) => repos.some(isWanted)) ?? {},
  };
}

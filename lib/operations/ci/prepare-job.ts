import { existsSync } from 'node:fs';
import path from 'node:path';
import pMap from 'p-map';
import * as z from 'zod';
import type { Bundle } from '@/lib/engine/bundles/schema';
import { inputUnits } from '@/lib/engine/change/gate-inputs';
import { type GitHubHost, githubHosts, githubSources } from '@/lib/engine/change/hosts';
import { declaredBaseOf } from '@/lib/engine/change/refs';
import { Clone, cloneAt } from '@/lib/engine/ci/clone';
import { type LayoutFlags, layOutWorkspace } from '@/lib/engine/ci/layout';
import type { Origin } from '@/lib/engine/ci/origins';
import { checkOutTaskBranch, originsOf } from '@/lib/engine/ci/origins';
import {
  fetchJobCommit,
  findJobTask,
  type JobCommit,
  type JobTask,
  type Pipeline,
  type PipelineFlags,
  readPipeline,
} from '@/lib/engine/ci/pipeline';
import { parseRemote } from '@/lib/engine/pulls/remotes';
import { describeRemote } from '@/lib/engine/workspace/descriptor-values';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { requireRepo } from '@/lib/engine/workspace/workspace';
import { listBoard } from '@/lib/operations/board/show';
import { showBundle } from '@/lib/operations/bundles/show';
import { call } from '@/lib/operations/call';
import { type Context, createContext } from '@/lib/operations/context';
import type { Environment, Variables } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { isInside, realPath } from '@/lib/system/files';
import { globMatcher } from '@/lib/system/glob';
import { listOf } from '@/lib/system/words';

/** A job, once it has a workspace and a task. */
export interface Job extends JobTask {
  context: Context;
  pipeline: Pipeline & { repository: string };
  jobCommit: JobCommit;
  /** Where the repository is, when that is on GitHub. */
  host: GitHubHost | undefined;
  /** The ids on the board. */
  known: string[];
  /** Those of the job's own repository. */
  units: string[];
  note(text: string): void;
}

interface JobFlags extends PipelineFlags, LayoutFlags {
  task?: string | undefined;
  /** Without them, no other checkout is made. */
  gates: boolean;
}

/** Takes a job from one checkout and an empty home to a workspace with the merge of the author's commit in its place. */
export async function prepareJob(caller: Context, flags: JobFlags): Promise<Job> {
  const note = (step: string): void => caller.onProgress?.({ step, state: 'note' });
  const checkout = findCheckout(caller.env.cwd);
  if (!checkout)
    throw new DeckError('not_found', `${caller.env.cwd} is in no git checkout.`, 'Check the repository out first.');
  const found = readPipeline(caller.env.vars, flags);
  const vars = variablesFor(caller.env.vars, found, note);
  const own = new Clone(checkout, vars, "The job's repository");
  const jobCommit = await fetchJobCommit(own, found);
  const pipeline = { ...found, repository: found.repository ?? describeRemote(jobCommit.url).remote_id ?? 'origin' };

  const { env, ownDir } = await layOutWorkspace({ ...caller.env, vars }, checkout.top, pipeline.repository, {
    ...flags,
    taskBranch: jobCommit.branch,
  });
  const isWanted = !found.pull?.closed && (flags.gates || ownDir === checkout.top);
  const checkedOut = isWanted ? await checkOutJobCommit(own, ownDir, env, found, jobCommit) : null;
  // Only now: a monorepo's descriptor and packs are those of the merge that is verified.
  const context = { ...createContext(env, caller.actor), signal: caller.signal, onProgress: caller.onProgress };
  const { tasks, ...health } = await call(listBoard, context, { freshness: 'live' });
  const boards = githubSources(context.knowledge).map(({ repo }) => repo);
  const named: JobTask = flags.task
    ? { task: flags.task, from: 'flag' }
    : findJobTask(pipeline, jobCommit, tasks, boards);
  if (named.from === 'pull' && health.sources.some(({ state }) => state === 'unread' || state === 'unreadable')) {
    const message = 'A source of the board cannot be read, so whether this pull request names a task is unknown.';
    throw new DeckError('unavailable', message, 'Run "deck board list" to see why, or give --task.');
  }
  const { head, branch, landed, tip, at } = jobCommit;
  const base =
    landed || !jobCommit.base
      ? { branch: null, commit: head }
      : { branch: jobCommit.baseBranch, commit: jobCommit.base };
  const since = landed ? jobCommit.base : null;
  await checkedOut?.clone.mark({
    task: named.task,
    head,
    branch,
    base,
    checked_out: checkedOut.commit,
    since,
    tip,
    at,
  });
  const host = context.knowledge.part(githubHosts).find(({ name }) => name === parseRemote(jobCommit.url)?.host);
  const { workspace } = context.knowledge;
  const others = originsOf(workspace).filter((origin) => {
    const top = path.join(workspace.root, origin.path);
    return top !== ownDir && isInside(ownDir, top) && !existsSync(top);
  });
  const units = [...workspace.repos.values()]
    .filter(
      ({ name, dir }) => dir && isInside(ownDir, realPath(dir)) && !others.some((other) => other.units.includes(name)),
    )
    .map(({ name }) => name);
  // The pipeline's event makes the task, which may have no name in any branch or commit.
  return {
    ...named,
    context: { ...context, taskAtHand: named.task },
    pipeline,
    jobCommit,
    host,
    known: tasks.map(({ id }) => id),
    units,
    note,
  };
}

function variablesFor(vars: Variables, { pull }: Pipeline, note: Job['note']): Variables {
  if (vars.DECK_COLLECTION) {
    const message = 'DECK_COLLECTION is set, which makes this machine a team server.';
    throw new DeckError('invalid_input', message, 'In a pipeline, set DECK_COLLECTION_URL in its place.');
  }
  const inCi = { ...vars, CI: vars.CI || 'true' };
  if (!pull?.fork || !vars.DECK_SERVER || vars.DECK_TOKEN?.trim()) return inCi;
  note("A fork's job gets no secrets, so its results stay in this job, and the team server does not hear of them.");
  return { ...inCi, DECK_SERVER: '' };
}

async function checkOutJobCommit(
  own: Clone,
  dir: string,
  { vars }: Environment,
  pipeline: Pipeline,
  jobCommit: JobCommit,
): Promise<{ clone: Clone; commit: string }> {
  const { url, head, branch, base, baseBranch } = jobCommit;
  if (dir === own.checkout.top) {
    const there = branch && (await own.history.resolve(`refs/heads/${branch}`));
    // A runner keeps the branch from before a forced push. Elsewhere this may be a person's work.
    if (!pipeline.provider && there && !(await own.history.has(head, there))) {
      const message = `${branch} has commits here that ${head.slice(0, 7)} lacks.`;
      throw new DeckError('conflict', message, 'Run "deck ci" in a fresh clone.');
    }
    const commit = await own.switchToMerge(head, branch, base ?? head);
    await own.updateSubmodules(false);
    return { clone: own, commit };
  }
  const clone = await cloneAt(dir, url, vars, "The job's repository");
  if (!clone)
    throw new DeckError(
      'conflict',
      `${dir} is taken, and deck did not fetch it.`,
      'Run "deck ci" in that folder, or give --root an empty one.',
    );
  await clone.fetch(base ? [head, base] : [head], own.checkout.top);
  if (base && baseBranch) await clone.track(baseBranch, base);
  const commit = await clone.switchToMerge(head, branch, base ?? head);
  await clone.updateSubmodules(true);
  return { clone, commit };
}

export const fetchedRepoSchema = z.object({
  repos: z.array(z.string()),
  branch: z.string(),
  head: z.string(),
  /** The task has no branch there. */
  default: z.boolean(),
});
type FetchedRepo = z.infer<typeof fetchedRepoSchema>;

const PARALLEL_FETCHES = 4;

/** Whether the task's pull requests are asked for. A commit's own task has none. */
export const hasPulls = ({ host, from }: Job): boolean => host !== undefined && from !== 'commit';

/**
 * Fetches what the task reaches and all that impacts it. A fetched branch can widen the reach, so this goes on until
 * nothing is missing. `repos` is what to give `gate run`: nothing where the task's reach will do.
 */
export async function fetchReach(
  job: Job,
  asked: readonly string[],
): Promise<{ bundle: Bundle; repos: string[]; fetched: FetchedRepo[] }> {
  const { context, task, units: own } = job;
  const { workspace, graph } = context.knowledge;
  for (const name of asked) requireRepo(workspace, name);
  const waiting = new Set(originsOf(workspace).filter(({ units }) => !units.some((unit) => own.includes(unit))));
  const fetched: FetchedRepo[] = [];
  for (let isFirst = true; ; isFirst = false) {
    const bundle = await call(showBundle, context, { task, pr: isFirst && hasPulls(job), freshness: 'live' });
    const { reached, named, touched } = bundle.change;
    const repos = asked.length > 0 ? [...asked] : named.length + touched.length > 0 ? [] : own;
    const needed = new Set(inputUnits(context.knowledge, graph, repos.length > 0 ? graph.reach(repos) : reached));
    const due = [...waiting].filter(({ units }) => units.some((unit) => needed.has(unit)));
    if (due.length === 0) {
      const locator = new UnitLocator(workspace);
      const absent = [...needed].filter((unit) => !locator.of(unit).present);
      if (absent.length > 0) job.note(`Not fetched, for want of a "url" in the descriptor: ${listOf(absent)}.`);
      return { bundle, repos, fetched };
    }
    const refused = due.find(({ problem }) => problem)?.problem;
    if (refused) throw new DeckError('invalid_file', refused.message, refused.next, refused.source);
    // One that lies in another's folder comes after it.
    const outer = due.filter(
      (origin) => !due.some((other) => other.path !== origin.path && isInside(other.path, origin.path)),
    );
    for (const origin of outer) waiting.delete(origin);
    fetched.push(
      ...(await pMap(outer, (origin) => fetchOrigin(job, origin, bundle), { concurrency: PARALLEL_FETCHES })).flat(),
    );
  }
}

async function fetchOrigin(
  { context, pipeline, jobCommit, known, note }: Job,
  origin: Origin,
  bundle: Bundle,
): Promise<FetchedRepo[]> {
  const [dir, name] = [path.join(context.knowledge.workspace.root, origin.path), listOf(origin.units)];
  const clone = await cloneAt(dir, origin.url, context.env.vars, name);
  if (!clone) {
    note(`Using ${name} as it is in ${dir}.`);
    return [];
  }
  const { workspace } = context.knowledge;
  const { base, revision } = declaredBaseOf(workspace, origin.units);
  const isLongLived = globMatcher(workspace.declared.long_lived);
  const paired = pipeline.pull?.fork || jobCommit.landed ? null : jobCommit.branch;
  const { branch, head, isDefault } = await checkOutTaskBranch(clone, origin, {
    bundle,
    known,
    branch: paired,
    base: base ?? revision,
    isLongLived,
  });
  note(`Fetched ${name}: ${branch} at ${head.slice(0, 7)}.`);
  return [{ repos: origin.units, branch, head, default: isDefault }];
}

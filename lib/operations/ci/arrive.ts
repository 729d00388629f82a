import { existsSync } from 'node:fs';
import path from 'node:path';
import { type GitHubHost, githubHosts, githubSources } from '@/lib/engine/change/hosts';
import { Clone } from '@/lib/engine/ci/clone';
import { type LayoutFlags, layOut } from '@/lib/engine/ci/layout';
import { type Named, nameTask } from '@/lib/engine/ci/naming';
import { type Pipeline, type PipelineFlags, readPipeline } from '@/lib/engine/ci/pipeline';
import { fetchProposal, type Proposal } from '@/lib/engine/ci/proposal';
import { originsOf } from '@/lib/engine/ci/urls';
import { parseRemote } from '@/lib/engine/pulls/remotes';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { describeRemote } from '@/lib/engine/workspace/urls';
import { listBoard } from '@/lib/operations/board/list';
import { call } from '@/lib/operations/call';
import { type Context, createContext } from '@/lib/operations/context';
import type { Environment, Variables } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { isInside, namesIn, realPath } from '@/lib/system/files';

/** A job, once it has a workspace and a task. */
export interface Job extends Named {
  context: Context;
  pipeline: Pipeline & { repository: string };
  proposal: Proposal;
  /** Where the repository is, when that is on GitHub. */
  host: GitHubHost | undefined;
  /** The ids on the board. */
  known: string[];
  /** Those of the job's own repository. */
  units: string[];
  note(text: string): void;
}

export interface Arrival extends PipelineFlags, LayoutFlags {
  task?: string | undefined;
  /** Without them, no other checkout is made. */
  gates: boolean;
}

/** Takes a job from one checkout and an empty home to a workspace with the merge of the author's commit in its place. */
export async function arrive(caller: Context, flags: Arrival): Promise<Job> {
  const note = (step: string): void => caller.onProgress?.({ step, state: 'note' });
  const checkout = findCheckout(caller.env.cwd);
  if (!checkout)
    throw new DeckError('not_found', `${caller.env.cwd} is in no git checkout.`, 'Check the repository out first.');
  const found = readPipeline(caller.env.vars, flags);
  const vars = variablesFor(caller.env.vars, found, note);
  const own = new Clone(checkout, vars, "The job's repository");
  const proposal = await fetchProposal(own, found);
  const pipeline = { ...found, repository: found.repository ?? describeRemote(proposal.url).remote_id ?? 'origin' };

  const { env, ownDir } = await layOut({ ...caller.env, vars }, checkout.top, pipeline.repository, {
    ...flags,
    taskBranch: proposal.branch,
  });
  const isWanted = !found.pull?.closed && (flags.gates || ownDir === checkout.top);
  const placed = isWanted ? await place(own, ownDir, env, found, proposal) : null;
  // Only now: a monorepo's descriptor and packs are those of the merge that is verified.
  const context = { ...createContext(env, caller.actor), signal: caller.signal, onProgress: caller.onProgress };
  const { tasks, ...health } = await call(listBoard, context, { freshness: 'live' });
  const boards = githubSources(context.knowledge).map(({ repo }) => repo);
  const named: Named = flags.task ? { task: flags.task, from: 'flag' } : nameTask(pipeline, proposal, tasks, boards);
  if (named.from === 'pull' && health.sources.some(({ state }) => state === 'unread' || state === 'unreadable')) {
    const message = 'A source of the board cannot be read, so whether this pull request names a task is unknown.';
    throw new DeckError('unavailable', message, 'Run "deck board list" to see why, or give --task.');
  }
  const { head, branch, landed, tip, at } = proposal;
  const base =
    landed || !proposal.base ? { branch: null, commit: head } : { branch: proposal.baseBranch, commit: proposal.base };
  const since = landed ? proposal.base : null;
  await placed?.clone.mark({ task: named.task, head, branch, base, checked_out: placed.commit, since, tip, at });
  const host = context.knowledge.part(githubHosts).find(({ name }) => name === parseRemote(proposal.url)?.host);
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
    proposal,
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

async function place(
  own: Clone,
  dir: string,
  { vars }: Environment,
  pipeline: Pipeline,
  proposal: Proposal,
): Promise<{ clone: Clone; commit: string }> {
  const { url, head, branch, base, baseBranch } = proposal;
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

/** A new clone, or the one that an earlier job fetched there. Null for a folder that is somebody else's. */
export async function cloneAt(dir: string, url: string, vars: Variables, name: string): Promise<Clone | null> {
  const checkout = existsSync(path.join(dir, '.git')) ? findCheckout(dir) : null;
  if (checkout) return Clone.isOwn(checkout) ? new Clone(checkout, vars, name) : null;
  return namesIn(dir).length > 0 ? null : Clone.create(dir, url, vars, name);
}

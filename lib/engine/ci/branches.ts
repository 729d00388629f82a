import type { Bundle } from '@/lib/engine/bundle/schema';
import { isOpen, isSameRepository } from '@/lib/engine/pulls/record';
import { DeckError } from '@/lib/system/errors';
import { listOf, unique } from '@/lib/system/words';
import type { Clone, Listing } from './clone';
import { isBranchOf } from './naming';
import type { Origin } from './urls';

export interface Wanted {
  bundle: Bundle;
  /** The ids on the board. */
  known: readonly string[];
  /** The job's own branch, where one of the same name would be the same work. */
  branch: string | null;
}

export interface Taken {
  branch: string;
  head: string;
  isDefault: boolean;
}

/** Puts another repository on the task's branch, or else on its default. A fork's branch is never taken: anyone can make one. */
export async function takeBranch(clone: Clone, origin: Origin, wanted: Wanted): Promise<Taken> {
  const { task, change, pull_requests } = wanted.bundle;
  const listing = await clone.list();
  const { at, branches, defaultBranch } = listing;
  const defaultTip = branches.get(defaultBranch ?? '');
  const name = listOf(origin.units);
  if (!defaultBranch || !defaultTip)
    throw new DeckError('not_found', `The remote of ${name} has no default branch.`, 'Push one, or correct its url.');

  const pulls = pull_requests.filter(({ repos }) => repos.some((unit) => origin.units.includes(unit)));
  const open = pulls.filter(isOpen);
  const own = open.filter(({ repository, head_repository }) => isSameRepository(head_repository, repository));
  const reported = origin.units.flatMap((unit) => (change.touched.includes(unit) && change.repos[unit]?.branch) || []);
  const named = [...branches.keys()].filter((branch) => isBranchOf(task.id, wanted.known, branch));
  const tiers = [own.map(({ head }) => head), reported, wanted.branch ? [wanted.branch] : [], named].map((tier) =>
    unique(tier).filter((branch) => branch !== defaultBranch && branches.has(branch)),
  );
  const tipOf = (branch: string): string => branches.get(branch) ?? defaultTip;
  await clone.fetch(unique([defaultTip, ...tiers.flat().map(tipOf)]));
  await clone.track(defaultBranch, defaultTip);

  const finished = new Set<string>();
  for (const branch of unique(tiers.flat()).filter((each) => !own.some(({ head }) => head === each))) {
    const wasClosed = pulls.some((pull) => !isOpen(pull) && pull.head_sha === tipOf(branch));
    if (wasClosed || (await clone.holds(defaultTip, tipOf(branch)))) finished.add(branch);
  }
  const live = tiers.map((tier) => tier.filter((branch) => !finished.has(branch))).find(({ length }) => length > 0);
  const branch = live
    ? await topmost(clone, listing, live, `${task.id} has several branches in ${name}`)
    : defaultBranch;
  const head = tipOf(branch);
  const baseTip = branches.get(own.find((pull) => pull.head === branch)?.base ?? '');
  const base = baseTip && own.length === 1 ? baseTip : defaultTip;
  await clone.fetch([base]);
  await clone.switchTo(head, branch);
  await clone.updateSubmodules(true);
  const gone = reported.filter((each) => !branches.has(each) && !open.some((pull) => pull.head === each));
  const about = live ? { base } : { base: null, finished: unique([...finished, ...gone]) };
  await clone.mark({ task: task.id, head, tip: null, at, ...about });
  return { branch, head, isDefault: !live };
}

/** Of a stack, the branch that holds all the others. */
async function topmost(clone: Clone, { branches }: Listing, names: readonly string[], what: string): Promise<string> {
  for (const name of names) {
    const others = names.filter((other) => other !== name);
    const held = await Promise.all(
      others.map((other) => clone.holds(branches.get(name) ?? '', branches.get(other) ?? '')),
    );
    if (held.every(Boolean)) return name;
  }
  throw new DeckError('conflict', `${what}: ${listOf(names)}.`, 'Keep one of them, with one open pull request.');
}

import type { Bundle } from '@/lib/engine/bundles/schema';
import { isOpen, isSameRepository } from '@/lib/engine/change/pull';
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
  /** What the descriptor names as its base: a branch, or a commit or tag that it pins. */
  base: string | undefined;
  isLongLived(branch: string): boolean;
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

  const usualBase = wanted.base !== undefined && branches.has(wanted.base) ? wanted.base : defaultBranch;
  const pulls = pull_requests.filter(({ repos }) => repos.some((unit) => origin.units.includes(unit)));
  const open = pulls.filter(isOpen);
  const own = open.filter(({ repository, head_repository }) => isSameRepository(head_repository, repository));
  const reported = origin.units.flatMap((unit) => (change.touched.includes(unit) && change.repos[unit]?.branch) || []);
  const named = [...branches.keys()].filter((branch) => isBranchOf(task.id, wanted.known, branch));
  const tiers = [own.map(({ head }) => head), reported, wanted.branch ? [wanted.branch] : [], named].map((tier) =>
    unique(tier).filter(
      (branch) => ![defaultBranch, usualBase].includes(branch) && !wanted.isLongLived(branch) && branches.has(branch),
    ),
  );
  const tipOf = (branch: string): string => branches.get(branch) ?? defaultTip;
  await clone.fetch(unique([defaultTip, tipOf(usualBase), ...tiers.flat().map(tipOf)]));
  await clone.track(defaultBranch, defaultTip);

  const finished = new Set<string>();
  for (const branch of unique(tiers.flat()).filter((each) => !own.some(({ head }) => head === each))) {
    const wasClosed = pulls.some((pull) => !isOpen(pull) && pull.head_sha === tipOf(branch));
    if (wasClosed || (await clone.history.has(tipOf(usualBase), tipOf(branch)))) finished.add(branch);
  }
  const live = tiers.map((tier) => tier.filter((branch) => !finished.has(branch))).find(({ length }) => length > 0);
  const pin =
    !live && wanted.base !== undefined && !branches.has(wanted.base) && (await clone.fetchPinned(wanted.base));
  if (pin) {
    await clone.switchTo(pin, null);
    await clone.updateSubmodules(true);
    const base = { branch: null, commit: pin };
    await clone.mark({
      task: task.id,
      head: pin,
      branch: null,
      base,
      checked_out: pin,
      since: null,
      tip: null,
      at,
      finished: [...finished],
    });
    return { branch: wanted.base ?? pin, head: pin, isDefault: true };
  }
  const branch = live ? await topmost(clone, listing, live, `${task.id} has several branches in ${name}`) : usualBase;
  const head = tipOf(branch);
  const target = own.length === 1 ? own.find((pull) => pull.head === branch)?.base : undefined;
  const baseBranch = target !== undefined && branches.has(target) ? target : usualBase;
  const base = { branch: baseBranch, commit: tipOf(baseBranch) };
  await clone.fetch([base.commit]);
  await clone.track(base.branch, base.commit);
  const checked_out = await clone.switchToMerge(head, branch, base.commit);
  await clone.updateSubmodules(true);
  const gone = reported.filter((each) => !branches.has(each) && !open.some((pull) => pull.head === each));
  const about = { head, branch, base, checked_out, since: null, tip: null, at };
  await clone.mark({ task: task.id, ...about, ...(!live && { finished: unique([...finished, ...gone]) }) });
  return { branch, head, isDefault: !live };
}

/** Of a stack, the branch that holds all the others. */
async function topmost(clone: Clone, { branches }: Listing, names: readonly string[], what: string): Promise<string> {
  for (const name of names) {
    const others = names.filter((other) => other !== name);
    const held = await Promise.all(
      others.map((other) => clone.history.has(branches.get(name) ?? '', branches.get(other) ?? '')),
    );
    if (held.every(Boolean)) return name;
  }
  throw new DeckError('conflict', `${what}: ${listOf(names)}.`, 'Keep one of them, with one open pull request.');
}

import { type Checkout, findCheckout } from '@/lib/engine/checkout/find';
import { Sites } from '@/lib/engine/checkout/sites';
import type { Knowledge } from '@/lib/engine/knowledge';
import { globMatcher } from '@/lib/system/glob';
import { LIMITS } from '@/lib/system/limits';
import { unique } from '@/lib/system/words';
import { allCheckouts } from './all-checkouts';
import { declaredBaseOf, defaultBranch, MAIN_BRANCHES, teamBase } from './base';
import { History } from './history';
import { TaskNames } from './naming';
import { readRefs } from './refs';

/**
 * The task that the current branch names, else the branch's own name. Null on a base branch. Outside the checkouts, the
 * current branch is the one that they are on, if they agree.
 */
export async function taskOfBranch(knowledge: Knowledge, known: readonly string[]): Promise<string | null> {
  const [here, all, names] = [findCheckout(knowledge.env.cwd), allCheckouts(knowledge), new TaskNames(known)];
  const isInside = all.some(({ commonDir }) => commonDir === here?.commonDir);
  const sites = new Sites(knowledge.workspace);
  const tasks = await Promise.all(
    (here && isInside ? [here] : all).map((checkout) => taskOfCheckout(knowledge, sites, checkout, names)),
  );
  const [task = null, other] = unique(tasks.filter((each) => each !== null));
  return other === undefined ? task : null;
}

/** The same for one checkout. */
export async function taskOfCheckout(
  { workspace, env }: Knowledge,
  sites: Sites,
  checkout: Checkout,
  names: TaskNames,
): Promise<string | null> {
  const history = new History(checkout, env.vars);
  const branch = await history.branch();
  if (branch === null || MAIN_BRANCHES.includes(branch) || globMatcher(workspace.declared.long_lived)(branch))
    return null;
  const refs = await readRefs(history);
  const units = sites.all().filter((site) => site.checkout?.commonDir === checkout.commonDir);
  const base = teamBase(
    refs,
    declaredBaseOf(
      workspace,
      units.map(({ name }) => name),
    ),
  );
  if ([base?.name, defaultBranch(refs)?.name].includes(branch)) return null;
  // What a stacked branch has from the one below it is not its own.
  const tip = refs.copies[0]?.head;
  const others = refs.branches.filter((each) => each.remote === null && each.tip !== tip && each.name !== branch);
  const commitsOf = base && tip ? await history.ownCommits([tip], base.tip) : () => [];
  const commits = commitsOf(tip ?? '');
  const inherited = commits.findIndex(({ sha }) => others.some((other) => other.tip === sha));
  const own = inherited < 0 ? commits : commits.slice(0, inherited);
  const named = names.ofBranch(branch) ?? own.map(({ message }) => names.ofMessage(message)).find(Boolean);
  return named ?? branch.slice(0, LIMITS.taskIdLength);
}

import type { Knowledge } from '@/lib/engine/knowledge';
import { type Checkout, findCheckout } from '@/lib/engine/workspace/find-checkout';
import { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { LIMITS } from '@/lib/system/limits';
import { allCheckouts } from './all-checkouts';
import { isBase } from './at-hand';
import { declaredBaseOf, defaultBranch, teamBase } from './base';
import { History } from './history';
import { TaskNames } from './naming';
import { readRefs } from './refs';

export interface CheckedOut {
  task: string;
  /** False where it only has its branch's name. */
  isNamed: boolean;
}

/** The task of the current branch. Outside the checkouts, those of all the branches that they are on. */
export async function tasksCheckedOut(knowledge: Knowledge, known: readonly string[]): Promise<CheckedOut[]> {
  const [here, all, names] = [findCheckout(knowledge.env.cwd), allCheckouts(knowledge), new TaskNames(known)];
  const isInside = all.some(({ commonDir }) => commonDir === here?.commonDir);
  const locator = new UnitLocator(knowledge.workspace);
  const tasks = await Promise.all(
    (here && isInside ? [here] : all).map((checkout) => taskOfCheckout(knowledge, locator, checkout, names)),
  );
  return [...new Map(tasks.flatMap((each) => (each ? [[each.task, each] as const] : []))).values()];
}

/** The task that a checkout's branch names, else the branch's own name. Null on a base branch. */
export async function taskOfCheckout(
  knowledge: Knowledge,
  locator: UnitLocator,
  checkout: Checkout,
  names: TaskNames,
): Promise<CheckedOut | null> {
  const { workspace, env } = knowledge;
  const history = new History(checkout, env.vars);
  const branch = await history.branch();
  if (branch === null || isBase(knowledge, branch)) return null;
  const refs = await readRefs(history);
  const units = locator.all().filter((location) => location.checkout?.commonDir === checkout.commonDir);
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
  return { task: named ?? branch.slice(0, LIMITS.taskIdLength), isNamed: Boolean(named) };
}

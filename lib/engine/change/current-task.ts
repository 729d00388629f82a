import { findCheckout } from '@/lib/engine/checkout/find';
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
  const { workspace, env } = knowledge;
  const [here, all, sites] = [findCheckout(env.cwd), allCheckouts(knowledge), new Sites(workspace)];
  const isInside = all.some(({ commonDir }) => commonDir === here?.commonDir);
  const [names, isLongLived] = [new TaskNames(known), globMatcher(workspace.declared.long_lived)];
  const tasks = (here && isInside ? [here] : all).map(async (checkout): Promise<string[]> => {
    const history = new History(checkout, env.vars);
    const branch = await history.branch();
    if (branch === null || MAIN_BRANCHES.includes(branch) || isLongLived(branch)) return [];
    const refs = await readRefs(history);
    const units = sites.all().filter((site) => site.checkout?.commonDir === checkout.commonDir);
    const base = teamBase(
      refs,
      declaredBaseOf(
        workspace,
        units.map(({ name }) => name),
      ),
    );
    if ([base?.name, defaultBranch(refs)?.name].includes(branch)) return [];
    // What a stacked branch has from the one below it is not its own.
    const tip = refs.copies[0]?.head;
    const others = refs.branches.filter((each) => each.remote === null && each.tip !== tip && each.name !== branch);
    const commitsOf = base && tip ? await history.ownCommits([tip], base.tip) : () => [];
    const commits = commitsOf(tip ?? '');
    const inherited = commits.findIndex(({ sha }) => others.some((other) => other.tip === sha));
    const own = inherited < 0 ? commits : commits.slice(0, inherited);
    const named = names.ofBranch(branch) ?? own.map(({ message }) => names.ofMessage(message)).find(Boolean);
    return [named ?? branch.slice(0, LIMITS.taskIdLength)];
  });
  const [task = null, other] = unique((await Promise.all(tasks)).flat());
  return other === undefined ? task : null;
}

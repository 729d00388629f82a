import pMap from 'p-map';
import type { Knowledge } from '@/lib/engine/knowledge';
import { type Checkout, findCheckout } from '@/lib/engine/workspace/find-checkout';
import { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { checkoutFailure, GIT_PROCESSES, splitRecords } from '@/lib/system/git';
import { globMatcher } from '@/lib/system/glob';
import { LIMITS } from '@/lib/system/limits';
import { allCheckouts } from './all-checkouts';
import { History } from './history';
import { declaredBaseOf, defaultBranch, findTeamBase, MAIN_BRANCHES, readRefs } from './refs';
import { isSameTask, TaskMatcher, TaskNames } from './task-names';

interface CheckedOutTask {
  task: string;
  /** False where it only has its branch's name. */
  isNamed: boolean;
}

/** The task of the current branch. Outside the checkouts, those of all the branches that they are on. */
export async function tasksCheckedOut(knowledge: Knowledge, known: readonly string[]): Promise<CheckedOutTask[]> {
  const [current, all, names] = [findCheckout(knowledge.env.cwd), allCheckouts(knowledge), new TaskNames(known)];
  const isInside = all.some(({ commonDir }) => commonDir === current?.commonDir);
  const locator = new UnitLocator(knowledge.workspace);
  const tasks = await Promise.all(
    (current && isInside ? [current] : all).map((checkout) => taskOfCheckout(knowledge, locator, checkout, names)),
  );
  return [...new Map(tasks.flatMap((each) => (each ? [[each.task, each] as const] : []))).values()];
}

/** The task that a checkout's branch names, else the branch's own name. Null on a base branch. */
export async function taskOfCheckout(
  knowledge: Knowledge,
  locator: UnitLocator,
  checkout: Checkout,
  names: TaskNames,
): Promise<CheckedOutTask | null> {
  const { workspace, env } = knowledge;
  const history = new History(checkout, env.vars);
  const branch = await history.branch();
  if (branch === null || isBaseBranch(knowledge, branch)) return null;
  const refs = await readRefs(history);
  const units = locator.all().filter((location) => location.checkout?.commonDir === checkout.commonDir);
  const base = findTeamBase(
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

const MENTIONS_READ = 200;

/** Whether a task is this session, or a branch or a commit of the checkouts here names it. */
export async function isTaskInCheckouts(knowledge: Knowledge, task: string): Promise<boolean> {
  if (task === knowledge.session) return true;
  if (knowledge.location.hosted) return false;
  const matcher = new TaskMatcher(task, [], []);
  const isIn = async (history: History): Promise<boolean> => {
    const refs = await readRefs(history);
    const branches = refs.branches.filter(
      ({ name }) => name !== defaultBranch(refs)?.name && !isBaseBranch(knowledge, name),
    );
    if (branches.some(({ name }) => name === task || matcher.ownsBranch(name))) return true;
    const search = ['--all', '-i', '-F', `--grep=${task}`, `--max-count=${MENTIONS_READ}`];
    const messages = splitRecords(await history.git(['log', '-z', '--format=%B', '--no-show-signature', ...search]));
    return messages.some((message) => matcher.ownsCommit(message));
  };
  // A checkout that cannot be read may have it.
  return inSomeCheckout(knowledge, isIn, true);
}

/** A branch that is never a task's. */
const isBaseBranch = ({ workspace }: Knowledge, branch: string): boolean =>
  MAIN_BRANCHES.includes(branch) || globMatcher(workspace.declared.long_lived)(branch);

/** The task that a name stands for, where it is the name of one of that task's branches here. */
export async function taskOfBranchNamed(
  knowledge: Knowledge,
  name: string,
  known: readonly string[],
): Promise<string | null> {
  const task = knowledge.location.hosted ? null : new TaskNames(known).ofBranch(name);
  if (task === null || isSameTask(task, name)) return null;
  const has = async (history: History): Promise<boolean> =>
    (await readRefs(history)).branches.some((branch) => branch.name === name);
  return (await inSomeCheckout(knowledge, has, false)) ? task : null;
}

async function inSomeCheckout(
  knowledge: Knowledge,
  isIn: (history: History) => Promise<boolean>,
  ifUnreadable: boolean,
): Promise<boolean> {
  const found = await pMap(
    allCheckouts(knowledge),
    (checkout) =>
      isIn(new History(checkout, knowledge.env.vars)).catch((error: unknown) => {
        checkoutFailure(error);
        return ifUnreadable;
      }),
    { concurrency: GIT_PROCESSES },
  );
  return found.includes(true);
}

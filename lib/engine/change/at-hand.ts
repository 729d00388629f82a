import pMap from 'p-map';
import type { Knowledge } from '@/lib/engine/knowledge';
import { checkoutFailure, GIT_PROCESSES, splitRecords } from '@/lib/system/git';
import { globMatcher } from '@/lib/system/glob';
import { allCheckouts } from './all-checkouts';
import { defaultBranch, MAIN_BRANCHES } from './base';
import { History } from './history';
import { isSameTask, Naming, TaskNames } from './naming';
import { readRefs } from './refs';

const MENTIONS_READ = 200;

/** Whether a task is this session, or a branch or a commit of the checkouts here names it. */
export async function isTaskAtHand(knowledge: Knowledge, task: string): Promise<boolean> {
  if (task === knowledge.session) return true;
  if (knowledge.location.hosted) return false;
  const naming = new Naming(task, [], []);
  const isIn = async (history: History): Promise<boolean> => {
    const refs = await readRefs(history);
    const branches = refs.branches.filter(({ name }) => name !== defaultBranch(refs)?.name && !isBase(knowledge, name));
    if (branches.some(({ name }) => name === task || naming.ownsBranch(name))) return true;
    const search = ['--all', '-i', '-F', `--grep=${task}`, `--max-count=${MENTIONS_READ}`];
    const messages = splitRecords(await history.git(['log', '-z', '--format=%B', '--no-show-signature', ...search]));
    return messages.some((message) => naming.ownsCommit(message));
  };
  // A checkout that cannot be read may have it.
  return inSomeCheckout(knowledge, isIn, true);
}

/** A branch that is never a task's. */
export const isBase = ({ workspace }: Knowledge, branch: string): boolean =>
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

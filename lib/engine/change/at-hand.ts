import pMap from 'p-map';
import type { Knowledge } from '@/lib/engine/knowledge';
import { splitRecords } from '@/lib/system/git';
import { allCheckouts } from './all-checkouts';
import { checkoutFailure, GIT_PROCESSES } from './fingerprints';
import { History } from './history';
import { Naming } from './naming';
import { readRefs } from './refs';

const MENTIONS_READ = 200;

/** Whether a task is this session, or a branch or a commit of the checkouts here names it. */
export async function isTaskAtHand(knowledge: Knowledge, task: string): Promise<boolean> {
  if (task === knowledge.session) return true;
  if (knowledge.location.hosted) return false;
  const naming = new Naming(task, [], []);
  const isIn = async (history: History): Promise<boolean> => {
    const { branches } = await readRefs(history);
    if (branches.some(({ name }) => name === task || naming.ownsBranch(name))) return true;
    const search = ['--all', '-i', '-F', `--grep=${task}`, `--max-count=${MENTIONS_READ}`];
    const messages = splitRecords(await history.git(['log', '-z', '--format=%B', '--no-show-signature', ...search]));
    return messages.some((message) => naming.ownsCommit(message));
  };
  const found = await pMap(
    allCheckouts(knowledge),
    // A checkout that cannot be read may have it.
    (checkout) =>
      isIn(new History(checkout, knowledge.env.vars)).catch((error: unknown) => {
        checkoutFailure(error);
        return true;
      }),
    { concurrency: GIT_PROCESSES },
  );
  return found.includes(true);
}

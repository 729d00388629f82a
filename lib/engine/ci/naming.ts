import { isDone, type Task } from '@/lib/engine/board/task';
import { TaskNames } from '@/lib/engine/change/naming';
import { longerIds, namesTask } from '@/lib/engine/change/task-ids';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { listOf } from '@/lib/system/words';
import type { Pipeline } from './pipeline';
import type { Proposal } from './proposal';

export interface Named {
  task: string;
  /** `pull` and `commit`: nothing names a task, so it is named after that. */
  from: 'flag' | 'branch' | 'title' | 'pull' | 'commit';
}

/** A tracker's key at the start of a title, as in `SHOP-4: Refunds` or `[SHOP-4] Refunds`. */
const LEADING_KEY = /^\W?([A-Z][A-Z0-9]{0,15}-\d{1,9})\b/;

/** The task of a job. `boards` are the repositories whose issues `owner/name#31` may mean. */
export function nameTask(
  { pull, provider, repository }: Pipeline & { repository: string },
  { branch, head, landed }: Proposal,
  tasks: readonly Pick<Task, 'id' | 'status'>[],
  boards: readonly string[],
): Named {
  const [title, ids] = [pull?.title ?? '', tasks.map(({ id }) => id)];
  // A finished task's bundle is frozen, and could never speak of new commits.
  const candidates = landed ? [] : tasks.filter((task) => pull?.closed || !isDone(task)).map(({ id }) => id);
  const inTitle = candidates.filter((id) => namesTask(id, [], boards)({ head: '', title }));
  const inBranch = candidates.filter((id) => isBranchOf(id, [], branch) && isBranchOf(id, ids, branch));
  const inBoth = inBranch.filter((id) => inTitle.includes(id));
  const [task, ...others] = [inBoth, inBranch, inTitle].find(({ length }) => length > 0) ?? [];
  if (task !== undefined && others.length > 0) {
    const message = `This names several tasks: ${listOf([task, ...others])}.`;
    throw new DeckError('conflict', message, 'Leave one in the title, name the branch after one, or give --task.');
  }
  if (task !== undefined) return { task, from: inBranch.includes(task) ? 'branch' : 'title' };

  // On no board, one mention could be "UTF-8". Title and branch together mean a task.
  const key = LEADING_KEY.exec(title)?.[1];
  if (key && !ids.includes(key) && isBranchOf(key, [], branch)) return { task: key, from: 'title' };
  // A key in the branch's name is the task here as it is on a laptop.
  const inName = landed || branch === null ? null : new TaskNames(ids).ofBranch(branch);
  if (inName && !ids.includes(inName)) return { task: inName, from: 'branch' };
  const suffix = pull ? `${provider === 'gitlab' ? '!' : '#'}${pull.number}` : `@${head.slice(0, 7)}`;
  return { task: (repository + suffix).slice(-LIMITS.taskIdLength), from: pull ? 'pull' : 'commit' };
}

/** `known` are the other ids, of which a longer one may be meant. */
export const isBranchOf = (task: string, known: readonly string[], branch: string | null): boolean =>
  branch !== null && namesTask(task, longerIds(task, known))({ head: branch, title: '' });

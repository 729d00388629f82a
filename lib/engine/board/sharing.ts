import * as z from 'zod';
import { groupsOf, listOf } from '@/lib/system/words';
import type { Conflicts } from './conflicts';
import { isHeld, type Task } from './task';

/** A repository whose checks take in the work of tasks that run side by side. It keeps none of them apart. */
export const sharedSchema = z.object({ repo: z.string(), tasks: z.array(z.string()) });
export type Shared = z.infer<typeof sharedSchema>;

const NOTES_LISTED = 3;

/** What two or more of the tasks share, the most shared first. */
export function sharedAmong(tasks: readonly Task[], conflicts: Conflicts): Shared[] {
  return tasks.length < 2 ? [] : tasksByRepo(tasks, conflicts).filter((each) => each.tasks.length > 1);
}

/** What a task shares with the held tasks that it does not collide with. */
export function sharedWithHeld(task: Task, others: readonly Task[], conflicts: Conflicts): Shared[] {
  const own = new Set(conflicts.reachOf(task).checkedIn);
  const beside = others.filter((other) => other.id !== task.id && isHeld(other) && !conflicts.between(task, other));
  return tasksByRepo(beside, conflicts).filter(({ repo }) => own.has(repo));
}

function tasksByRepo(tasks: readonly Task[], conflicts: Conflicts): Shared[] {
  const ids = new Map<string, string[]>();
  for (const task of tasks) {
    for (const repo of conflicts.reachOf(task).checkedIn) if (!ids.get(repo)?.push(task.id)) ids.set(repo, [task.id]);
  }
  return Array.from(ids, ([repo, tasks]) => ({ repo, tasks })).sort((a, b) => b.tasks.length - a.tasks.length);
}

/** One sentence for each set of tasks. With `subject`, the tasks are those that it shares with. */
export function describeShared(shared: readonly Shared[], subject?: string): string[] {
  const sets = groupsOf(shared, ({ tasks }) => tasks.join('\0'));
  const reposOf = (some: readonly Shared[]): string =>
    listOf(
      some.map(({ repo }) => repo),
      3,
    );
  const sentences = sets.slice(0, NOTES_LISTED).map((set) => {
    const [tasks, repos] = [listOf(set[0].tasks, 4), reposOf(set)];
    return subject
      ? `${subject} shares the checks of ${repos} with ${tasks}.`
      : `${tasks} share the checks of ${repos}.`;
  });
  const rest = sets.slice(NOTES_LISTED).flat();
  return [...sentences, ...(rest.length > 0 ? [`Those of ${reposOf(rest)} are shared too.`] : [])];
}

export const SHARING_MEANS = 'That is no collision: a task that merges later is checked against those before it.';

/** The whole note, for one task or one group. Empty where nothing is shared. */
export const sharingNote = (shared: readonly Shared[], subject?: string): string =>
  shared.length > 0 ? [...describeShared(shared, subject), SHARING_MEANS].join(' ') : '';

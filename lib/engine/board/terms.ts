import { declaredRepos } from './claimed-repos';
import type { Task } from './task';

/** Something that a board demands of a task: a criterion, or the gates of a repository. */
export interface Term {
  kind: 'criterion' | 'repo';
  text: string;
}

export const termsOfTask = (task: Task): Term[] => [
  ...task.acceptance.map((text) => ({ kind: 'criterion' as const, text })),
  ...declaredRepos(task).map((text) => ({ kind: 'repo' as const, text })),
];

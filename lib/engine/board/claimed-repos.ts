import { unique } from '@/lib/system/words';
import type { Task } from './task';

/** In the record of a claim, it marks a name that the ticket still gives and that no longer counts. */
const DROPPED = '!';

export const declaredRepos = ({ repos, repos_guessed }: Task): string[] => (repos_guessed ? [] : repos);

/** The record of a claim that leaves a task with `repos`, where it had `before`. */
export function recordOfClaim(
  repos: readonly string[],
  before: readonly string[],
  earlier: readonly string[],
): string[] {
  const dropped = [...before, ...earlier.flatMap((name) => (name.startsWith(DROPPED) ? name.slice(1) : []))];
  return [...repos, ...unique(dropped.filter((name) => !repos.includes(name))).map((name) => DROPPED + name)];
}

/** A claim replaces a guess, and adds to what the ticket declares, also to a label that came later. */
export function withClaimedRepos(task: Task, record: readonly string[]): Task {
  const { repos_guessed: _, ...rest } = task;
  const kept = declaredRepos(task).filter((name) => !record.includes(DROPPED + name));
  return { ...rest, repos: unique([...kept, ...record.filter((name) => !name.startsWith(DROPPED))]) };
}

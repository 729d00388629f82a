import type { Commit, Report } from './report';
import { isSameTask, TaskMatcher, TaskNames } from './task-names';

/** One version of a task's work in a repository. */
export interface Work {
  repo: string;
  /** Empty on a base branch, or a detached head. */
  branch: string;
  /** Its newest commit. */
  latest: string;
  difference: string;
}

/** A task, with all the work that it was ever seen to have. */
export interface TaskWork {
  task: string;
  isFinished: boolean;
  /** `earlier` are the tasks that had the newest commit before this one did. */
  work: readonly (Work & { earlier: readonly string[] })[];
}

/** The task that is being judged. */
export interface Candidate {
  task: string;
  isOnBoard: boolean;
  reports: readonly Report[];
  /** The sessions that claimed it or ran its gates. */
  sessions: readonly string[];
}

const TICKET = /^[a-z][a-z0-9]*-\d+$|^#\d+$/i;

/** Unlike its id, this outlasts a rebase and an amend. */
const identityOf = ({ written, at, subject }: Commit): string => `${written ?? at} ${subject}`;

/** Null when the report has nothing that the base lacks. */
export function workOf({ repo, live, own_branch, branch, commits: [latest], difference }: Report): Work | null {
  if (!live || !latest) return null;
  return { repo, branch: (own_branch && branch) || '', latest: identityOf(latest), difference };
}

/** Whether merging the candidate would merge work that also goes by the other task's name. */
export function hasWorkOf({ task, isOnBoard, reports, sessions }: Candidate, other: TaskWork): boolean {
  // What a session asked before it had work of its own is about the work that it took up.
  if (other.work.length === 0 && !other.isFinished && sessions.includes(other.task)) return true;
  const names = new TaskNames([task, other.task]);
  const isNamed = (id: string | null, wanted: string): boolean => id !== null && isSameTask(id, wanted);
  const ticket = TICKET.test(other.task) ? new TaskMatcher(other.task, [task], []) : null;
  return reports.some((report) => {
    const own = workOf(report);
    if (!own) return false;
    const seen = other.work.filter(({ repo }) => repo === report.repo);
    const isItsBranch =
      own.branch === other.task ||
      seen.some(({ branch }) => branch !== '' && branch === own.branch) ||
      (!isOnBoard && ticket?.ownsBranch(own.branch));
    if (isItsBranch && !other.isFinished) return true;
    const isItsCommit = ({ subject, via }: Commit): boolean =>
      via === 'branch' && isNamed(names.ofMessage(subject), other.task);
    if (ticket && report.commits.some(isItsCommit)) return true;
    return seen.some(({ latest, difference, earlier }) => {
      const commit = report.commits.find((each) => identityOf(each) === latest);
      // A branch that is stacked on the candidate begins with the candidate's own commits.
      if (earlier.includes(task) || (commit && isNamed(names.ofMessage(commit.subject), task))) return false;
      return commit !== undefined || (difference !== '' && difference === own.difference);
    });
  });
}

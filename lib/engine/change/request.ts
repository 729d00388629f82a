import type { Pull } from './pull';
import type { Change } from './report';

/** A branch that an unfinished task has. */
export interface TakenBranch {
  repo: string;
  branch: string;
  task: string;
}

/** What the frozen bundle of a finished task is about. */
export interface Finished {
  at: string;
  heads: { repo: string; head: string }[];
}

/** What the records know that helps to find a task's change. */
export interface ChangeRequest {
  task: string;
  /** The ids of other tasks, and those among them that begin with this one's. */
  known: readonly string[];
  longer: readonly string[];
  isOnBoard: boolean;
  /** The commits of a base branch after this time are the task's, in `sinceIn` if that is not empty. */
  since: string | null;
  sinceIn: readonly string[];
  trailer: string | null;
  stored: Change;
  pulls: readonly { units: readonly string[]; pulls: readonly Pull[] }[];
  taken: readonly TakenBranch[];
  finished: Finished | null;
  /** The task's gates are being started from the caller's folder. */
  isStarting: boolean;
  /** When the bases were fetched, if that was just done. */
  fetched: string | null;
}

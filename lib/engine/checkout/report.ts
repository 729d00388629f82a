import * as z from 'zod';
import { OUTSIDE_GIT, UNKNOWN } from './fingerprints';

export const commitSchema = z.object({
  sha: z.string(),
  short: z.string(),
  author: z.string(),
  at: z.string(),
  /** The value of the team's delivery trailer. */
  change: z.string().nullable(),
  subject: z.string(),
  files: z.array(z.string()),
  added: z.number(),
  removed: z.number(),
  /** It does not name the task, and counts because the task's pull request holds it. */
  by_pull: z.boolean().optional(),
});
export type Commit = z.infer<typeof commitSchema>;

/** What only a machine with the checkout knows, about one task in one repository. */
export const reportSchema = z.object({
  repo: z.string(),
  at: z.string(),
  machine: z.string(),
  fingerprint: z.string(),
  /** Why the fingerprint is unknown. */
  error: z.string().nullable(),
  /** The linked worktree that was read in place of the registered checkout. */
  worktree: z.string().nullable(),
  /** Null when the head is detached. */
  branch: z.string().nullable(),
  head: z.string().nullable(),
  /** With a shallow history, which commits belong to the task is unknown. */
  shallow: z.boolean(),
  /** Commits that name the task, newest first. */
  commits: z.array(commitSchema),
  since: z.string().nullable(),
  /** Every commit after `since`. */
  window: z.array(commitSchema),
  /** There are more commits than are listed. */
  capped: z.boolean(),
  /** Units of the same checkout that commits after the task's first have changed. */
  changed_beside: z.array(z.string()).optional(),
  /** Where the task has commits: those before the head, newest first, shortened. They place a pull request's head. */
  ancestors: z.array(z.string()).optional(),
  /** Earlier heads of a branch that is not pushed as it is now, as after an amend or a rebase. */
  rewritten: z.array(z.string()).optional(),
  dirty: z.number(),
  dirty_paths: z.array(z.string()),
  /** Null without an upstream branch. */
  unpushed: z.number().nullable(),
  /** A later commit of the same branch, which this report has not read. */
  newer_head: z.string().nullable(),
  /** What the checkout has moved to, when this report was kept from before. */
  moved_to: z.string().nullable(),
  /** The head that a pipeline last took from the remote, and when. Later reports keep it. */
  fetched: z.object({ head: z.string(), at: z.string(), finished: z.array(z.string()).optional() }).optional(),
});
export type Report = z.infer<typeof reportSchema>;

export const isInGit = ({ fingerprint }: Report): boolean => fingerprint !== OUTSIDE_GIT && fingerprint !== UNKNOWN;

/** One look at a checkout. An absent checkout yields none. */
export const sightingSchema = z.object({
  report: reportSchema,
  /** Gates ran for the task in this checkout, which says that the work is here. */
  verifying: z.boolean(),
  /** Where the stored report's branch points now, if the checkout has it. */
  stored_tip: z.string().nullable(),
});
export type Sighting = z.infer<typeof sightingSchema>;

/** Whether a report is about a commit that a pipeline took from the remote. */
const isFetched = ({ fetched, head }: Report): boolean => fetched?.head === head;
const comesAfter = ({ ancestors = [] }: Report, { head }: Report): boolean =>
  ancestors.some((sha) => head?.startsWith(sha));

/** What stands after a new look at a checkout. */
export function combineReports(stored: Report | undefined, sighting: Sighting): Report {
  const { report: fresh, verifying } = sighting;
  if (!stored) return fresh;
  if (fresh.fetched) return afterPipeline(stored, fresh, fresh.fetched.at);
  if (!stored.fetched) return afterLook(stored, sighting);
  // A laptop that has not pulled must not undo what CI verified, unless work goes on there.
  if (isFetched(stored) && comesAfter(stored, fresh) && !verifying && fresh.dirty === 0) return stored;
  const report = afterLook(stored, sighting);
  if (isFetched(stored) && report.moved_to !== null) {
    const isBehind = comesAfter(stored, { ...report, head: report.newer_head });
    return isBehind ? stored : { ...stored, newer_head: report.newer_head };
  }
  // Only a pipeline knows which commits a pull request holds.
  return { ...report, fetched: stored.fetched, commits: report.head === stored.head ? stored.commits : report.commits };
}

/** Pipelines finish in any order, so the one that asked the remote last stands, not the one that reports last. */
function afterPipeline(stored: Report, fresh: Report, asked: string): Report {
  const isOvertaken = stored.fetched !== undefined && stored.fetched.at > asked;
  if (stored.head === fresh.head) {
    const later = isOvertaken ? stored : fresh;
    const commits = later.commits.length > 0 ? later.commits : stored.commits;
    return { ...fresh, branch: later.branch, fetched: later.fetched, newer_head: later.newer_head, commits };
  }
  const isPushed = isFetched(stored) || stored.unpushed === 0;
  // A job that fell back on the default branch may just not have known of the task's.
  const overlooks = (report: Report, { branch, commits }: Report): boolean =>
    isFetched(report) &&
    branch !== report.branch &&
    commits.length > 0 &&
    report.fetched?.finished?.includes(branch ?? '') === false;
  if (overlooks(fresh, stored)) return stored;
  if (overlooks(stored, fresh)) return fresh;
  const wasPushedSince = isPushed && stored.at > asked && stored.commits.length > 0 && comesAfter(stored, fresh);
  const isRerunOfOlder = fresh.newer_head !== null && fresh.newer_head === stored.head;
  // The task has work in this repository that no pipeline can see yet.
  const isUnseen = !isPushed && stored.commits.length > 0 && fresh.commits.length === 0;
  return isOvertaken || wasPushedSince || isRerunOfOlder || isUnseen ? stored : fresh;
}

/** Another branch replaces nothing, unless the work has moved there. */
function afterLook(stored: Report, { report: fresh, verifying, stored_tip: storedBranchTip }: Sighting): Report {
  if (fresh.fingerprint === UNKNOWN) return { ...stored, at: fresh.at, fingerprint: UNKNOWN, error: fresh.error };
  if (fresh.shallow && !stored.shallow && fresh.head === stored.head) {
    return {
      ...fresh,
      branch: fresh.branch ?? stored.branch,
      shallow: false,
      commits: stored.commits,
      window: stored.window,
      ancestors: stored.ancestors,
    };
  }
  if (fresh.branch === stored.branch || stored.head === null || !isInGit(fresh)) return fresh;

  const shas = (report: Report): Set<string> => new Set(report.commits.map(({ sha }) => sha));
  const [before, now] = [shas(stored), shas(fresh)];
  const bringsCommits = [...now].some((sha) => !before.has(sha));
  const keepsCommits = [...before].every((sha) => now.has(sha));
  // The work has moved when this branch has a new commit of the task, or all the old ones and their branch is gone.
  if (bringsCommits || (keepsCommits && (verifying || storedBranchTip === null))) return fresh;
  // Leaving a branch does not unlearn that it has moved on. Checking out its newer head does read it.
  const newer = storedBranchTip !== null && storedBranchTip !== stored.head ? storedBranchTip : stored.newer_head;
  if (fresh.branch === null && newer !== null && fresh.head === newer) return fresh;
  return { ...stored, newer_head: newer, moved_to: fresh.branch ?? 'a detached head' };
}

/** Another task's later look at the same branch can tell that a stored report is out of date. */
export function afterLaterSighting(report: Report, later: Report | undefined): Report {
  // A runner's name says nothing about its disk: each job has checkouts of its own.
  if (isFetched(report) || (later && isFetched(later))) return report;
  return later && isInGit(later) && later.head !== report.head ? { ...report, newer_head: later.head } : report;
}

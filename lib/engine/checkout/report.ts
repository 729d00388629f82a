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

/** What stands after a new look at a checkout. Another branch replaces nothing, unless the work has moved there. */
export function combineReports(
  stored: Report | undefined,
  { report: fresh, verifying, stored_tip: storedBranchTip }: Sighting,
): Report {
  if (!stored) return fresh;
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
  return later && isInGit(later) && later.head !== report.head ? { ...report, newer_head: later.head } : report;
}

import type { LiveHead, TaskCommit } from './branches';
import type { CheckoutBranches } from './checkout-branches';
import type { TrialMerges } from './merge';

interface FinishedWork {
  commits: readonly TaskCommit[];
  /** The heads that are still to merge. */
  open: readonly LiveHead[];
  frozenHead: string | undefined;
  frozenAt: string;
}

/** What a finished task has here that its frozen bundle does not cover. */
export async function laterWork(
  branches: CheckoutBranches,
  merges: TrialMerges,
  { commits, open, frozenHead, frozenAt }: FinishedWork,
): Promise<TaskCommit[]> {
  const { history, local } = branches;
  const later = await laterCommits(branches, merges, commits, frozenHead, frozenAt);
  const verified = frozenHead && (await history.resolve(`${frozenHead}^{tree}`));
  if (later.length > 0 || !verified) return later;
  // A head that is still to merge is covered only with the very content that was verified.
  for (const { branch, tip, commits: own } of open) {
    if (branch !== local?.branch && (await history.resolve(`${tip}^{tree}`)) !== verified)
      return history.details(own.slice(0, 1), null);
  }
  return [];
}

/**
 * The commits of a finished task that its frozen bundle does not cover. The commit that landed the verified head is
 * none of them, and neither is a rebased copy of a verified commit.
 */
async function laterCommits(
  { history, pulls }: CheckoutBranches,
  merges: TrialMerges,
  commits: readonly TaskCommit[],
  frozenHead: string | undefined,
  frozenAt: string,
): Promise<TaskCommit[]> {
  const candidates = commits.filter(
    ({ sha, changes, via }) => changes.length > 0 && via !== 'time' && !pulls.some((pull) => pull.merge_sha === sha),
  );
  if (frozenHead === undefined) return candidates;
  // In a clone that never had the verified head, the first commit after the freeze is taken to have landed it.
  if (!(await history.resolve(`${frozenHead}^{commit}`)))
    return candidates.filter(({ written }) => written > frozenAt).slice(0, -1);

  const later: TaskCommit[] = [];
  for (const commit of candidates) {
    const { sha, parents } = commit;
    const [first, second] = parents;
    const unmatched = await history.git(['rev-list', '--cherry-pick', '--right-only', `${frozenHead}...${sha}`]);
    if (!unmatched.includes(sha)) continue;
    if (first && (await merges.gives(first, frozenHead, sha))) continue;
    // Bringing the base into the branch adds nothing of the task's.
    const isUpdate = first && second && commit.via === 'branch';
    if (!isUpdate || !(await merges.gives(first, second, sha))) later.push(commit);
  }
  return later;
}

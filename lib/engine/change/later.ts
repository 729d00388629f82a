import type { CheckoutBranches } from './checkout-branches';
import type { TaskCommit } from './checkout-change';
import type { TrialMerges } from './merge';

/**
 * The commits of a finished task that its frozen bundle does not cover. The commit that landed the verified head is
 * none of them, and neither is a rebased copy of a verified commit.
 */
export async function laterCommits(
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

import { isMerged, type Pull } from '@/lib/engine/change/pull';
import type { Report } from '@/lib/engine/change/report';

/** The commit that a bundle is about in one repository, and what led to it. */
export type Lineage = Pick<Report, 'head' | 'ancestors' | 'rewritten'> &
  Partial<Pick<Report, 'unpushed' | 'landed'>> & { commits: readonly { sha: string }[] };

/** `current`: the bundle is about this head. `behind`: it lacks local commits. `other`: the bundle has not read it. */
export type HeadState = 'current' | 'behind' | 'other';

/** How many commits before the bundle's head one is; undefined when it is not among them. */
function depthOf({ head, ancestors = [] }: Lineage, sha: string | null): number | undefined {
  const depth = [head, ...ancestors].findIndex((each) => each && sha?.startsWith(each));
  return depth < 0 ? undefined : depth;
}

export function headStateOf(pull: Pull, siblings: readonly Pull[], lineage: Lineage | undefined): HeadState {
  if (pull.at_merge?.verified) return 'current';
  if (!lineage) return 'other';
  // A squash or a rebase leaves another commit on the base, and a checkout that has it holds all that was merged.
  if (
    pull.head_sha === lineage.head ||
    pull.head_sha === lineage.landed ||
    depthOf(lineage, pull.merge_sha) !== undefined
  )
    return 'current';
  if (depthOf(lineage, pull.head_sha) === undefined)
    return lineage.unpushed !== 0 && lineage.rewritten?.some((sha) => pull.head_sha.startsWith(sha))
      ? 'behind'
      : 'other';
  const isStacked = siblings.some(({ state, head_sha }) => state !== 'closed' && head_sha === lineage.head);
  return isStacked ? 'current' : 'behind';
}

/** Whether the task has commits that came after all that was merged. */
export function hasWorkAfter(pulls: readonly Pull[], lineage: Lineage | undefined): boolean {
  const newest = lineage && depthOf(lineage, lineage.commits[0]?.sha ?? null);
  if (!lineage || newest === undefined) return false;
  const depths = pulls
    .filter(isMerged)
    .flatMap(({ head_sha, merge_sha }) => depthOf(lineage, merge_sha) ?? depthOf(lineage, head_sha) ?? []);
  return depths.length > 0 && newest < Math.min(...depths);
}

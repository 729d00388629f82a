import type { Graph } from '@/lib/engine/graph/graph';
import type { Blocker } from '@/lib/engine/verdict/schema';
import type { Bundle } from './schema';

/**
 * Whether the repository of these units may merge: the task is ready, or all that is left is that other repositories
 * wait for a release. One that the task changed downstream of those waits with them.
 */
export function mayMerge(graph: Graph, { verdict, change }: Bundle, units: readonly string[]): boolean {
  if (verdict.ready) return true;
  const waiting = verdict.blockers.flatMap(({ kind, link: { repo } }) =>
    kind === 'release' && repo && graph.has(repo) ? [repo] : [],
  );
  // A waiting repository's own pipeline installs what it pins, so that cannot pass before the release either.
  const isWaiting = ({ kind, link: { repo } }: Blocker): boolean =>
    ['release', 'other_check', 'awaited'].includes(kind) && waiting.some((unit) => unit === repo);
  if (!verdict.blockers.every(isWaiting)) return false;
  const held = graph.reach(waiting);
  const changed = units.filter((unit) => change.touched.includes(unit));
  return units.length > 0 && !(changed.length > 0 ? changed : units).some((unit) => held.includes(unit));
}

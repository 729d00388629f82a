import { PGraph, PGraphError } from 'p-graph';
import type { Graph } from '@/lib/engine/graph/graph';
import type { Check } from './plan-schema';

/** The given units, and those on a path from one of them to another. */
export function withUnitsBetween(graph: Graph, names: readonly string[]): string[] {
  const upstream = new Set(graph.upstream(names));
  return graph.reach(names).filter((name) => upstream.has(name));
}

/** Runs up to `jobs` checks at once, each after those of the repositories that impact its own. */
export async function inGraphOrder<T extends Check>(
  graph: Graph,
  checks: readonly T[],
  jobs: number,
  run: (check: T) => Promise<void>,
): Promise<void> {
  if (jobs === 1 || checks.length < 2) {
    for (const check of checks) await run(check);
    return;
  }
  const byRepo = new Map(checks.map((check) => [check.repo ?? '', check]));
  // A unit with no check of its own still passes the wait on.
  const nodes = new Map(withUnitsBetween(graph, [...byRepo.keys()]).map((name) => [name, {}]));
  const edges = [...nodes.keys()].flatMap((from) =>
    graph
      .impacts(from)
      .filter((to) => nodes.has(to))
      .map((to): [string, string] => [from, to]),
  );
  const runUnit = async (name: string): Promise<void> => {
    const check = byRepo.get(name);
    if (check) await run(check);
  };
  // `continue` lets the checks under way finish before an error is thrown.
  await new PGraph(nodes, edges).run({ concurrency: jobs, run: runUnit, continue: true }).catch((error: unknown) => {
    throw error instanceof PGraphError ? error.taskErrors[0] : error;
  });
}

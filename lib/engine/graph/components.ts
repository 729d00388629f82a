import type { Graph } from './graph';

/** Groups of units that reach each other, upstream groups first (Kosaraju's method, without recursion). */
export function components(graph: Graph): string[][] {
  const finished: string[] = [];
  const visited = new Set<string>();
  for (const start of graph.names) {
    if (visited.has(start)) continue;
    visited.add(start);
    const stack = [{ name: start, rest: graph.impacts(start) }];
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const next = top.rest.pop();
      if (next === undefined) {
        finished.push(top.name);
        stack.pop();
      } else if (!visited.has(next)) {
        visited.add(next);
        stack.push({ name: next, rest: graph.impacts(next) });
      }
    }
  }
  const placed = new Set<string>();
  const groups: string[][] = [];
  for (const start of finished.reverse()) {
    if (placed.has(start)) continue;
    placed.add(start);
    const group = [start];
    for (const name of group) {
      const fresh = graph.impactedBy(name).filter((other) => !placed.has(other));
      for (const other of fresh) placed.add(other);
      group.push(...fresh);
    }
    groups.push(group);
  }
  return groups;
}

const ranked = new WeakMap<Graph, Map<string, { rank: number; group: string[] }>>();

/** The groups that hold the given units, in the order of `components`. The whole graph is walked only once. */
export function componentsOf(graph: Graph, names: readonly string[]): string[][] {
  const places =
    ranked.get(graph) ??
    new Map(
      components(graph).flatMap((group, rank) => {
        const place = { rank, group };
        return group.map((name) => [name, place] as const);
      }),
    );
  ranked.set(graph, places);
  const held = new Set(names.flatMap((name) => places.get(name) ?? []));
  return [...held].sort((a, b) => a.rank - b.rank).map(({ group }) => group);
}

/** One round trip through a group, its first unit repeated at the end; null when the group is no cycle. */
export function cycleOf(graph: Graph, group: readonly string[]): string[] | null {
  const [first] = group;
  if (first === undefined || (group.length === 1 && !graph.impacts(first).includes(first))) return null;
  return [first, ...(graph.path(graph.impacts(first), first) ?? [])];
}

export function cycles(graph: Graph): string[][] {
  return components(graph).flatMap((group) => {
    const cycle = cycleOf(graph, group);
    return cycle ? [cycle] : [];
  });
}

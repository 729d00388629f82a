import type { Graph } from './graph';

export interface Ordering {
  order: string[];
  /** Cycles that hold any of the given units. Inside one, the order means nothing. */
  cycles: string[][];
}

interface SortKey {
  /** 1 for a downstream unit and whatever must follow one. */
  late: number;
  sweep: number;
  position: number;
}

const compare = (a: SortKey, b: SortKey): number => a.late - b.late || a.sweep - b.sweep || a.position - b.position;
const START: SortKey = { late: 0, sweep: 0, position: -1 };

/**
 * Orders the given units so that each follows all that impact it, through unlisted units too.
 * The result is what repeated sweeps over the input would emit, computed in one pass over what they reach.
 */
export function orderUnits(graph: Graph, names: readonly string[]): Ordering {
  const positions = new Map([...new Set(names)].map((name, position) => [name, position]));
  const keys: (SortKey & { name: string })[] = [];
  const lastKeyBehind = new Map<string, SortKey>();
  const cycles: string[][] = [];
  for (const group of componentsOf(graph, graph.reach(positions.keys()))) {
    let last = START;
    for (const other of group.flatMap((name) => graph.impactedBy(name))) {
      const key = lastKeyBehind.get(other) ?? START;
      if (compare(key, last) > 0) last = key;
    }
    const listed = group.filter((name) => positions.has(name));
    for (const name of listed.sort((a, b) => (positions.get(a) ?? 0) - (positions.get(b) ?? 0))) {
      const position = positions.get(name) ?? 0;
      const late = Math.max(last.late, Number(graph.isDownstream(name)));
      last = { late, sweep: last.sweep + Number(position < last.position), position };
      keys.push({ ...last, name });
    }
    for (const name of group) lastKeyBehind.set(name, last);
    const cycle = listed.length > 0 ? cycleOf(graph, group) : null;
    if (cycle) cycles.push(cycle);
  }
  return { order: keys.sort(compare).map(({ name }) => name), cycles };
}

/** All that a change to the given units reaches, in order. */
export const orderedReach = (graph: Graph, names: readonly string[]): Ordering => orderUnits(graph, graph.reach(names));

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
function componentsOf(graph: Graph, names: readonly string[]): string[][] {
  const rankings =
    ranked.get(graph) ??
    new Map(
      components(graph).flatMap((group, rank) => {
        const ranking = { rank, group };
        return group.map((name) => [name, ranking] as const);
      }),
    );
  ranked.set(graph, rankings);
  const held = new Set(names.flatMap((name) => rankings.get(name) ?? []));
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

import { componentsOf, cycleOf } from './components';
import type { Graph } from './graph';

export interface Ordering {
  order: string[];
  /** Cycles that hold any of the given units. Inside one, the order means nothing. */
  cycles: string[][];
}

interface Turn {
  /** 1 for a downstream unit and whatever must follow one. */
  late: number;
  sweep: number;
  position: number;
}

const compare = (a: Turn, b: Turn): number => a.late - b.late || a.sweep - b.sweep || a.position - b.position;
const START: Turn = { late: 0, sweep: 0, position: -1 };

/**
 * Orders the given units so that each follows all that impact it, through unlisted units too.
 * The result is what repeated sweeps over the input would emit, computed in one pass over what they reach.
 */
export function orderUnits(graph: Graph, names: readonly string[]): Ordering {
  const positions = new Map([...new Set(names)].map((name, position) => [name, position]));
  const turns: (Turn & { name: string })[] = [];
  const lastTurnBehind = new Map<string, Turn>();
  const cycles: string[][] = [];
  for (const group of componentsOf(graph, graph.reach(positions.keys()))) {
    let last = START;
    for (const other of group.flatMap((name) => graph.impactedBy(name))) {
      const turn = lastTurnBehind.get(other) ?? START;
      if (compare(turn, last) > 0) last = turn;
    }
    const listed = group.filter((name) => positions.has(name));
    for (const name of listed.sort((a, b) => (positions.get(a) ?? 0) - (positions.get(b) ?? 0))) {
      const position = positions.get(name) ?? 0;
      const late = Math.max(last.late, Number(graph.isDownstream(name)));
      last = { late, sweep: last.sweep + Number(position < last.position), position };
      turns.push({ ...last, name });
    }
    for (const name of group) lastTurnBehind.set(name, last);
    const cycle = listed.length > 0 ? cycleOf(graph, group) : null;
    if (cycle) cycles.push(cycle);
  }
  return { order: turns.sort(compare).map(({ name }) => name), cycles };
}

/** All that a change to the given units reaches, in order. */
export const orderedReach = (graph: Graph, names: readonly string[]): Ordering => orderUnits(graph, graph.reach(names));

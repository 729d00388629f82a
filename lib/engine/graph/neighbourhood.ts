import type { Graph } from './graph';

/** How much one drawing holds while its names can still be read. */
const WHOLE = { units: 60, edges: 120 };
const PART = { units: 22, edges: 50, leastUnits: 10 };

const neighboursOf = (graph: Graph, name: string): string[] => [
  ...graph.impacts(name),
  ...graph.impactedBy(name),
  ...graph.coupledTo([name]),
];

export const edgeCount = (graph: Graph): number =>
  graph.names.reduce((sum, name) => sum + graph.impacts(name).length, 0);

/** The given units, then all that any line connects them to, nearest first. */
export function connectedUnits(graph: Graph, names: readonly string[]): string[] {
  const seen = new Set(names);
  for (const name of seen) for (const other of neighboursOf(graph, name)) seen.add(other);
  return [...seen];
}

export function mostConnected(graph: Graph): string | undefined {
  const degrees = graph.names.map((name) => ({ name, degree: neighboursOf(graph, name).length }));
  return degrees.sort((a, b) => b.degree - a.degree)[0]?.name;
}

/** The units to draw, in declared order: all of a small graph, else as many of `wanted` as fit, from its start. */
export function unitsToDraw(graph: Graph, wanted: readonly string[]): string[] {
  if (graph.names.length <= WHOLE.units && edgeCount(graph) <= WHOLE.edges) return graph.names;
  const taken = new Set<string>();
  let edges = 0;
  for (const name of new Set(wanted)) {
    edges += neighboursOf(graph, name).filter((other) => taken.has(other)).length;
    if (taken.size === PART.units || (edges > PART.edges && taken.size >= PART.leastUnits)) break;
    taken.add(name);
  }
  return graph.names.filter((name) => taken.has(name));
}

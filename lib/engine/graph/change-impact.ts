import type { Graph } from './graph';
import { components, cycleOf, orderedReach } from './order';

/** What a change to some units means for every other one. */
export class ChangeImpact {
  readonly order: string[];
  /** Coupled to a changed unit, and not reached. */
  readonly coupled: string[];
  private readonly steps: Map<string, number>;
  /** The unit before each reached one on a shortest path; null for a changed unit. */
  private readonly previous: Map<string, string | null>;
  private readonly cycleGroups = new Map<string, readonly string[]>();

  constructor(
    graph: Graph,
    readonly changed: readonly string[],
  ) {
    this.order = orderedReach(graph, changed).order;
    this.steps = new Map(this.order.map((name, index) => [name, index + 1]));
    this.coupled = graph.coupledTo(changed).filter((name) => !this.steps.has(name));
    this.previous = graph.predecessors(changed);
    for (const group of components(graph).filter((members) => cycleOf(graph, members))) {
      for (const name of group) this.cycleGroups.set(name, group);
    }
  }

  reaches(name: string): boolean {
    return this.steps.has(name);
  }

  effectOn(name: string): 'changed' | 'reached' | 'coupled' | 'none' {
    if (this.reaches(name)) return this.previous.get(name) === null ? 'changed' : 'reached';
    return this.coupled.includes(name) ? 'coupled' : 'none';
  }

  /** From 1. Null outside the reach, and inside a cycle, where no order exists. */
  stepOf(name: string): number | null {
    return this.cycleGroups.has(name) ? null : (this.steps.get(name) ?? null);
  }

  inOneCycle(from: string, to: string): boolean {
    return this.cycleGroups.has(from) && this.cycleGroups.get(from) === this.cycleGroups.get(to);
  }

  /** A shortest chain of edges from a changed unit to this one. */
  edgesTo(name: string): { from: string; to: string }[] {
    const edges: { from: string; to: string }[] = [];
    for (let to = name, from = this.previous.get(to); from; to = from, from = this.previous.get(to)) {
      edges.push({ from, to });
    }
    return edges.reverse();
  }
}

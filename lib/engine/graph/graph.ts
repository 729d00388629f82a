export interface Unit {
  name: string;
  impacts: readonly string[];
  couples: readonly string[];
  downstream: boolean;
}

/** The declared edges between known units. Edges to unknown names are left out; `graphProblems` reports them. */
export class Graph {
  /** In declared order. */
  readonly names: string[];
  private readonly units: ReadonlyMap<string, Unit>;
  private readonly forward = new Map<string, Set<string>>();
  private readonly backward = new Map<string, Set<string>>();
  private readonly couplings = new Map<string, Set<string>>();

  constructor(units: Iterable<Unit>) {
    this.units = new Map([...units].map((unit) => [unit.name, unit]));
    this.names = [...this.units.keys()];
    const link = (edges: Map<string, Set<string>>, from: string, to: string): void => {
      if (this.has(from) && this.has(to)) edges.set(from, (edges.get(from) ?? new Set<string>()).add(to));
    };
    for (const { name, impacts, couples } of this.units.values()) {
      for (const other of impacts) {
        link(this.forward, name, other);
        link(this.backward, other, name);
      }
      for (const other of couples.filter((coupled) => coupled !== name)) {
        link(this.couplings, name, other);
        link(this.couplings, other, name);
      }
    }
  }

  has(name: string): boolean {
    return this.units.has(name);
  }

  isDownstream(name: string): boolean {
    return this.units.get(name)?.downstream ?? false;
  }

  impacts(name: string): string[] {
    return [...(this.forward.get(name) ?? [])];
  }

  impactedBy(name: string): string[] {
    return [...(this.backward.get(name) ?? [])];
  }

  /** Direct and symmetric, without the given units themselves. */
  coupledTo(names: readonly string[]): string[] {
    const given = new Set(names);
    return [...new Set(names.flatMap((name) => [...(this.couplings.get(name) ?? [])]))].filter((n) => !given.has(n));
  }

  /** The given units, then all that a change to them reaches, breadth first. */
  reach(names: Iterable<string>): string[] {
    return closure(names, this.forward);
  }

  /** The given units, then all whose changes reach them. */
  upstream(names: Iterable<string>): string[] {
    return closure(names, this.backward);
  }

  /** Each unit that the given ones reach, with the unit before it on a shortest path; null for a given one. */
  predecessors(names: readonly string[]): Map<string, string | null> {
    const previous = new Map<string, string | null>(names.map((name) => [name, null]));
    for (const name of previous.keys()) {
      for (const next of this.forward.get(name) ?? []) if (!previous.has(next)) previous.set(next, name);
    }
    return previous;
  }

  /** A shortest chain of edges from any of `from` to `to`, both ends included; null when there is none. */
  path(from: readonly string[], to: string): string[] | null {
    const previous = this.predecessors(from);
    if (!previous.has(to)) return null;
    const chain: string[] = [];
    for (let name: string | null = to; name !== null; name = previous.get(name) ?? null) chain.push(name);
    return chain.reverse();
  }
}

function closure(start: Iterable<string>, edges: ReadonlyMap<string, ReadonlySet<string>>): string[] {
  // A Set visits what is added to it while it is being walked, so it serves as the queue.
  const seen = new Set(start);
  for (const name of seen) for (const next of edges.get(name) ?? []) seen.add(next);
  return [...seen];
}

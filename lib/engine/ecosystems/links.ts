import type { Graph } from '@/lib/engine/graph/graph';
import { unique } from '@/lib/system/words';
import type { Dependency } from './dependencies';

/** An upstream package that has to stand in for its published version. */
export interface Link extends Pick<Dependency, 'ecosystem' | 'unit' | 'unit_dir' | 'name' | 'from'> {
  /** The folder of the consumer's package that leads to it. */
  dir: string;
}

/** A dependency that the graph does not cover. */
export interface MissingEdge {
  from: string;
  to: string;
  /** The consumer's own dependency. It is on `from`, or on a unit that depends on `from` in turn. */
  dependency: Dependency;
}

/** The same in every run, and on every machine. */
export const linkId = ({ ecosystem, name, unit }: Pick<Link, 'ecosystem' | 'name' | 'unit'>): string =>
  `${ecosystem} ${name} ${unit}`;

const packageId = ({ ecosystem, unit, unit_dir }: Dependency): string => `${ecosystem} ${unit} ${unit_dir}`;

/** Follows the dependencies of the manifests from unit to unit. It reads no file. */
export class Dependencies {
  private readonly below = new Map<string, Dependency[]>();

  /** `isSetAside`: the descriptor gives a reason why the consumer does not depend on that upstream. */
  constructor(
    private readonly declared: (unit: string) => readonly Dependency[],
    private readonly isSetAside: (consumer: string, upstream: string) => boolean,
  ) {}

  /** A unit's own dependencies on other units, those that stay on an older series too. */
  of(unit: string): Dependency[] {
    return this.declared(unit).filter((each) => each.unit !== unit && !this.isSetAside(unit, each.unit));
  }

  /** What a consumer has to be linked to, through every level, when the given units have changed. Upstream first. */
  linksOf(consumer: string, isChanged: (unit: string) => boolean): Link[] {
    const links = new Map<string, Link>();
    const seen = new Set<string>();
    const matters = (dependency: Dependency): boolean =>
      [dependency, ...this.usedBy(dependency, true)].some(({ unit }) => unit !== consumer && isChanged(unit));
    const visit = (dependency: Dependency, dir: string, via: Link['from']): void => {
      // What a linked package takes from its own workspace would come from the registry too, so it goes along.
      const from = via === 'registry' || dependency.from === 'workspace' ? via : dependency.from;
      const isCarried = via !== 'workspace' && dependency.from === 'workspace';
      const key = `${dir} ${from} ${packageId(dependency)}`;
      if (seen.has(key) || (dependency.unit === consumer && from !== 'workspace')) return;
      seen.add(key);
      if (!isCarried && !matters(dependency)) return;
      for (const next of this.next(dependency, from === 'workspace')) visit(next, dir, from);
      const { ecosystem, unit, unit_dir, name } = dependency;
      if (from !== 'workspace') links.set(key, { ecosystem, unit, unit_dir, name, from, dir });
    };
    for (const dependency of this.of(consumer)) if (!dependency.older) visit(dependency, dependency.dir, 'workspace');
    return [...links.values()];
  }

  /** The units of its own workspace that a consumer gets through an install or a build, which may be old. */
  siblingsOf(consumer: string): string[] {
    const direct = this.of(consumer).filter(({ from, from_source }) => from === 'workspace' && !from_source);
    return unique(direct.map(({ unit }) => unit));
  }

  /** A unit, and those that it takes from their folders through every level. It has their changes once they merge. */
  withFolders(consumer: string): string[] {
    const found = new Set([consumer]);
    for (const unit of found) for (const each of this.of(unit)) if (each.from !== 'registry') found.add(each.unit);
    return [...found];
  }

  /**
   * Where a change of one of the given upstreams would not reach a consumer that uses it. A coupling is not followed
   * onwards, so what lies behind one needs an edge of its own.
   */
  missingEdges(graph: Graph, consumers: readonly string[], isChanged: (unit: string) => boolean): MissingEdge[] {
    const reaches = new Map<string, Set<string>>();
    const isCovered = (from: string, to: string): boolean => {
      const reach = reaches.has(from) ? [] : graph.reach([from]);
      const found = reaches.get(from) ?? new Set([...reach, ...graph.coupledTo(reach)]);
      reaches.set(from, found);
      return found.has(to);
    };
    const missing = consumers.flatMap((to) =>
      this.of(to).flatMap((dependency) => {
        const units = [dependency, ...(dependency.older ? [] : this.usedBy(dependency))].map(({ unit }) => unit);
        const open = units.filter((from) => isChanged(from) && !isCovered(from, to) && !this.isSetAside(to, from));
        if (open.length === 0) return [];
        // One edge from the direct upstream mends all that lies above it.
        const sources = isCovered(dependency.unit, to) ? open : [dependency.unit];
        const isMendedAbove = (from: string): boolean => from !== dependency.unit && !isCovered(from, dependency.unit);
        return sources.filter((from) => !isMendedAbove(from)).map((from) => ({ from, to, dependency }));
      }),
    );
    return [...new Map(missing.toReversed().map((edge) => [`${edge.from}\0${edge.to}`, edge])).values()].reverse();
  }

  /** What the package at the far end of a dependency needs for its consumers. A build may bundle what is `dev` too. */
  private next({ ecosystem, unit, unit_dir }: Dependency, withDev: boolean): Dependency[] {
    return this.declared(unit).filter(
      (each) =>
        each.ecosystem === ecosystem &&
        each.dir === unit_dir &&
        (!each.dev || (withDev && !each.from_source)) &&
        !each.older &&
        !this.isSetAside(unit, each.unit),
    );
  }

  /** The same through every level. */
  private usedBy(dependency: Dependency, withDev = false): Dependency[] {
    const key = `${withDev} ${packageId(dependency)}`;
    const known = this.below.get(key);
    if (known) return known;
    const found = new Map(this.next(dependency, withDev).map((each) => [packageId(each), each]));
    for (const each of found.values())
      for (const next of this.next(each, withDev)) if (!found.has(packageId(next))) found.set(packageId(next), next);
    this.below.set(key, [...found.values()]);
    return [...found.values()];
  }
}

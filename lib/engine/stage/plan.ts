import path from 'node:path';
import type { SourceReading } from '@/lib/engine/change/manifests';
import type { Source } from '@/lib/engine/change/sources';
import {
  ambiguityIn,
  isWithin,
  resolveDependencies,
  unitsOfFolder,
  workspaceNeedsOf,
} from '@/lib/engine/ecosystems/dependencies';
import type { Link } from '@/lib/engine/ecosystems/links';
import type { Package } from '@/lib/engine/ecosystems/protocol';
import type { Obstacle } from '@/lib/engine/gates/plan-schema';
import type { Ecosystem } from '@/lib/engine/packs/ecosystems';
import { groupBy, unique } from '@/lib/system/words';

/** A folder in which one ecosystem installs. */
export interface Root {
  id: string;
  ecosystem: Ecosystem;
  source: Source;
  /** From the checkout's top. */
  dir: string;
  packages: Package[];
  /** By the name that the consumer knows. Upstream first. */
  links: Map<string, Upstream>;
  /** The units that have a package here, or lie in one. */
  units: Set<string>;
}

/** A package that others on the stage use. */
export interface Upstream {
  id: string;
  root: Root;
  pkg: Package;
  /** On its base. */
  series: Package['series'];
  isLinked: boolean;
  /** The packages of its own workspace that it uses. */
  after: Upstream[];
}

/** What has to be done on the stage before a unit's code can run. */
export interface UnitPlan {
  source: Source;
  roots: Root[];
  /** The packages of other units in its workspace that it uses. */
  siblings: Upstream[];
  /** `made` is null for one that cannot be. */
  links: { link: Link; made: { root: Root; upstream: Upstream } | null }[];
  obstacle: Obstacle | null;
}

/** Works out the installs, builds and links for some units. It reads no file. */
export class StagePlan {
  readonly units = new Map<string, UnitPlan>();
  /** Only those that are to be installed. */
  readonly roots = new Set<Root>();
  readonly upstreams = new Map<string, Upstream>();
  private readonly knownRoots = new Map<string, Root>();
  private readonly sourceByUnit: ReadonlyMap<string, Source>;
  private readonly packagesByUnit: ReadonlyMap<SourceReading, ReadonlyMap<string, { pkg: Package }[]>>;
  private readonly manifests: ReturnType<typeof resolveDependencies>;

  constructor(
    readonly sources: readonly Source[],
    private readonly ecosystems: readonly Ecosystem[],
    private readonly readings: readonly SourceReading[],
    private readonly linksOf: (unit: string) => readonly Link[],
  ) {
    this.manifests = resolveDependencies(readings);
    this.sourceByUnit = new Map(sources.flatMap((source) => source.units.map(({ name }) => [name, source])));
    this.packagesByUnit = new Map(
      readings.map((reading) => {
        const owned = reading.packages.flatMap((pkg) =>
          unitsOfFolder(reading.units, pkg.dir).map((unit) => ({ unit, pkg })),
        );
        return [reading, groupBy(owned, ({ unit }) => unit)];
      }),
    );
  }

  sourceOf(unit: string): Source | undefined {
    return this.sourceByUnit.get(unit);
  }

  add(unit: string): void {
    const source = this.sourceOf(unit);
    if (!source || this.units.has(unit)) return;
    const plan: UnitPlan = { source, roots: [], siblings: [], links: [], obstacle: this.manifestObstacle(unit) };
    this.units.set(unit, plan);
    for (const reading of this.readings.filter((each) => each.source === source)) {
      const isUsed = ({ dir }: Package): boolean =>
        this.manifests
          .get(unit)
          ?.dependencies.some((each) => each.from === 'workspace' && each.unit !== unit && each.unit_dir === dir) ??
        false;
      const own = (this.packagesByUnit.get(reading)?.get(unit) ?? []).map(({ pkg }) => pkg);
      for (const pkg of packagesRunIn(reading, unit, own)) {
        plan.roots.push(this.install(reading, pkg, unit));
        const used = workspaceNeedsOf(reading, pkg).filter(isUsed);
        plan.siblings.push(...used.map((other) => this.upstream(reading, other)));
      }
    }
    for (const link of this.linksOf(unit)) {
      const made = plan.obstacle ?? this.link(source, unit, link);
      if ('reason' in made) plan.obstacle = made;
      else plan.roots.push(made.root);
      plan.links.push({ link, made: 'reason' in made ? null : made });
    }
    const ambiguity = ambiguityIn(this.linksOf(unit));
    const next = `Rename one, or set the wrong one aside under "not_impacted_by" in the entry of ${unit}.`;
    if (ambiguity) plan.obstacle = { reason: `it cannot be linked, because ${ambiguity}`, next };
    plan.roots = unique(plan.roots);
  }

  private link(own: Source, unit: string, link: Link): Obstacle | { root: Root; upstream: Upstream } {
    const find = (source: Source | undefined, dir: string): [SourceReading, Package] | undefined => {
      const reading = this.readings.find((each) => each.source === source && each.ecosystem === link.ecosystem);
      const pkg = reading?.packages.find((each) => each.dir === dir);
      return reading && pkg && [reading, pkg];
    };
    const [consumer, provider] = [find(own, link.dir), find(this.sourceOf(link.unit), link.unit_dir)];
    const reason = `it cannot be linked to ${link.name}`;
    if (!consumer || !provider)
      return {
        reason: `${reason}, which ${link.unit} does not have after the merge`,
        next: `Have ${unit} stop using it, or set it aside under "not_impacted_by". If ${link.unit} is not cloned here, clone it.`,
      };
    const root = this.install(...consumer, unit);
    if (!root.ecosystem.steps.link)
      return {
        reason: `${reason}, because the ecosystem ${link.ecosystem} has no "link"`,
        next: 'Give it "link" and "prove".',
      };
    const upstream = this.upstream(...provider);
    upstream.isLinked = true;
    root.links.set(link.name, upstream);
    return { root, upstream };
  }

  private install(reading: SourceReading, pkg: Package, unit: string): Root {
    const root = this.rootOf(reading, pkg);
    this.roots.add(root);
    root.units.add(unit);
    return root;
  }

  private rootOf({ source, ecosystem: name, packages }: SourceReading, { root: dir }: Package): Root {
    const id = `${name} ${path.join(source.registeredTop, dir)}`;
    const ecosystem = this.ecosystems.find((each) => each.id === name);
    if (!ecosystem) throw new Error(`A reading names the unknown ecosystem ${name}.`);
    const members = packages.filter((each) => each.root === dir);
    const root = this.knownRoots.get(id) ?? {
      id,
      ecosystem,
      source,
      dir,
      packages: members,
      links: new Map(),
      units: new Set(),
    };
    this.knownRoots.set(id, root);
    return root;
  }

  private upstream(reading: SourceReading, pkg: Package): Upstream {
    const root = this.rootOf(reading, pkg);
    const id = `${root.id} ${pkg.dir}`;
    const known = this.upstreams.get(id);
    if (known) return known;
    const { series } = reading.onBase?.find(({ dir }) => dir === pkg.dir) ?? pkg;
    const upstream: Upstream = { id, root, pkg, series, isLinked: false, after: [] };
    this.upstreams.set(id, upstream);
    // Where nothing is built, its consumers use its sources, and it needs no install of its own.
    if (!root.ecosystem.steps.build) return upstream;
    for (const unit of unitsOfFolder(reading.units, pkg.dir).slice(0, 1)) {
      this.install(reading, pkg, unit);
      this.add(unit);
    }
    upstream.after = workspaceNeedsOf(reading, pkg).map((other) => this.upstream(reading, other));
    return upstream;
  }

  private manifestObstacle(unit: string): Obstacle | null {
    const [problem] = this.manifests.get(unit)?.problems ?? [];
    if (!problem) return null;
    const file = `${problem.file}${problem.line ? `:${problem.line}` : ''}`;
    return {
      reason: `${file} of ${unit} cannot be read: ${problem.message.replace(/\.$/, '')}`,
      next: 'Mend that first.',
    };
  }
}

/** A unit's own packages, else the one that it lies in. One with an install of its own inside another is left to its gates. */
function packagesRunIn({ packages, units }: SourceReading, unit: string, own: readonly Package[]): Package[] {
  const folder = units.find(({ name }) => name === unit)?.prefix || '.';
  if (own.length === 0) return packages.filter(({ dir }) => isWithin(dir, folder));
  const inside = own.filter(({ dir }) => isWithin(folder, dir));
  return own.filter(({ root }) => !inside.some((other) => other.root !== root && isWithin(other.root, root)));
}

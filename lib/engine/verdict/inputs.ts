import type { CheckInputs } from '@/lib/engine/change/gate-inputs';
import type { Change, Fingerprints, Report } from '@/lib/engine/change/report';
import { withInputs } from '@/lib/engine/change/report';
import type { Graph } from '@/lib/engine/graph/graph';
import { digest } from '@/lib/system/names';
import type { TaskReach } from './reach';

const pick = ({ fingerprint, parts }: Fingerprints, { only }: CheckInputs): string | undefined =>
  (only && parts[only.key]) || fingerprint;

/** The content after the merge, which a result has to be about. */
export class Inputs {
  private readonly closures = new Map<string, string[]>();
  private readonly dirty: ReadonlySet<string>;
  private readonly own: ReadonlySet<string>;

  constructor(
    private readonly graph: Graph,
    private readonly nested: ReadonlyMap<string, readonly string[]>,
    readonly change: Change,
    readonly reach: TaskReach,
  ) {
    this.dirty = new Set(reach.dirty);
    this.own = new Set([...reach.named, ...reach.touched, ...reach.dirty]);
  }

  /** The units whose content a check is about, when it vouches for the given ones. */
  unitsOf({ reads: named, only, readsWholeCheckouts }: CheckInputs, units: readonly string[]): string[] {
    if (only) {
      // A part that stands for its whole unit may hold links.
      const wide = only.units
        .flatMap((unit) => this.reportOf(unit) ?? [])
        .filter((each) => each.parts[only.key] === each.fingerprint);
      return [...new Set([...only.units, ...wide.flatMap(({ links }) => links)])];
    }
    const reads = readsWholeCheckouts ? [...named, ...this.beside(units)] : named;
    const key = [...units, ...reads].join('\0');
    const more = (unit: string): string[] => [...(this.nested.get(unit) ?? []), ...(this.reportOf(unit)?.links ?? [])];
    const found =
      this.closures.get(key) ??
      withInputs(
        this.graph,
        [...units, ...reads, ...this.graph.coupledTo(units.filter((unit) => this.graph.has(unit)))],
        more,
      );
    this.closures.set(key, found);
    return found;
  }

  /** The units in the same checkouts. */
  beside(units: readonly string[]): string[] {
    const clones = new Set(units.flatMap((unit) => this.reportOf(unit)?.clone || []));
    return [...this.change.reports.values()].filter(({ clone }) => clones.has(clone)).map(({ repo }) => repo);
  }

  reportOf(unit: string): Report | undefined {
    return this.change.reports.get(unit);
  }

  /** Undefined for a unit whose checkout was never seen. The task's uncommitted work is part of its head. */
  afterMerge(unit: string, check: CheckInputs): string | undefined {
    const report = this.reportOf(unit);
    return report && pick(report.copy && this.dirty.has(unit) ? report.copy.with_uncommitted : report, check);
  }

  /** What a run would find in the working copy. */
  onDisk(unit: string, check: CheckInputs): string | undefined {
    const report = this.reportOf(unit);
    return report && pick(report.copy ?? report, check);
  }

  /** Whether the task is known to have left a unit unchanged. */
  isLeftAlone(unit: string): boolean {
    return !this.own.has(unit) && (this.reportOf(unit)?.in_git ?? true) && !this.reportOf(unit)?.error;
  }

  hasOwnDirt(unit: string): boolean {
    return this.dirty.has(unit);
  }

  /** A digest of the task's own difference in one unit. Empty where it has none. */
  differenceIn(unit: string): string {
    const report = this.reportOf(unit);
    return report && (report.changed || this.dirty.has(unit)) ? report.difference : '';
  }

  /** A digest of the task's whole difference. A base that moves leaves it as it is. */
  difference(): string {
    const units = [...this.own].sort().filter((unit) => this.differenceIn(unit));
    return digest(JSON.stringify(units.map((unit) => [unit, this.differenceIn(unit)])));
  }
}

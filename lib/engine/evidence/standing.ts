import { ABSENT, UNKNOWN } from '@/lib/engine/checkout/fingerprints';
import type { Check } from '@/lib/engine/gates/plan-schema';
import type { Graph } from '@/lib/engine/graph/graph';
import { digest } from '@/lib/system/names';
import { listOf, unique } from '@/lib/system/words';
import type { Run, Snapshot, StoredResult } from './records';
import { changedInputs } from './run-view';

/** The code as it is now. */
export interface Present {
  /** Undefined for a unit whose checkout was never seen. */
  fingerprint(unit: string): string | undefined;
  /** Whether the task is known to have left a unit unchanged. */
  leftAlone(unit: string): boolean;
}

export interface Attempt {
  run: Run;
  result: StoredResult;
}

/** What a task's runs, taken together, say about one check. */
export type Standing =
  | { state: 'passed'; attempt: Attempt; flaky: Attempt | null }
  | { state: 'failed'; attempt: Attempt }
  | { state: 'stale'; attempt: Attempt; why: string }
  /** `attempt` is the last try that could not run, if there was one. */
  | { state: 'missing'; attempt: Attempt | null };

/** A task's results, held against the present. A result is about its inputs: neither its time nor its commit matters. */
export class Evidence {
  private readonly attempts = new Map<string, Attempt[]>();
  private readonly upstream = new Map<string, string[]>();

  constructor(
    private readonly graph: Graph,
    runs: readonly Run[],
    private readonly snapshots: ReadonlyMap<string, Snapshot>,
    private readonly present: Present,
  ) {
    const all = runs.flatMap((run) => run.results.map((result) => ({ run, result })));
    for (const attempt of all.sort((a, b) => a.result.seq - b.result.seq)) {
      this.attempts.set(attempt.result.check, [...(this.attempts.get(attempt.result.check) ?? []), attempt]);
    }
  }

  /** Every failure on record, current or not. */
  failures(): Attempt[] {
    return [...this.attempts.values()].flat().filter(({ result }) => result.status === 'failed');
  }

  /** `covering` are the units that a `once` gate has to vouch for. */
  standingOf(check: Check, covering: readonly string[]): Standing {
    const attempts = this.attempts.get(check.key) ?? [];
    const finished = attempts.filter(({ result }) => result.status === 'passed' || result.status === 'failed');
    const current = finished.filter((attempt) => this.whyStale(attempt, check, []) === null);
    const passes = current.filter(({ result }) => result.status === 'passed');
    const failures = current.filter(({ result }) => result.status === 'failed');

    const clears = (pass: Attempt, failure: Attempt): boolean =>
      pass.result.seq > failure.result.seq &&
      (failure.run.origin !== 'ci' || pass.run.origin === 'ci') &&
      this.whyStale(pass, check, unitsOf(failure)) === null;
    const standing = failures.findLast((failure) => !passes.some((pass) => clears(pass, failure)));
    if (standing) return { state: 'failed', attempt: standing };

    const needed = check.repo === null ? covering : [];
    const holding = passes.filter((attempt) => this.whyStale(attempt, check, needed) === null);
    // CI's word is worth more, and a laptop that passes later must not hide it.
    const pass = holding.findLast(({ run }) => run.origin === 'ci') ?? holding.at(-1);
    if (pass) return { state: 'passed', attempt: pass, flaky: failures.at(-1) ?? null };

    const last = attempts.at(-1) ?? null;
    const why = last && finished.includes(last) ? this.whyStale(last, check, needed) : null;
    return last && why ? { state: 'stale', attempt: last, why } : { state: 'missing', attempt: last };
  }

  /** A digest of the present content of some units and of all that impact them. */
  digestOf(units: readonly string[]): string {
    return digest(
      JSON.stringify(
        this.inputsOf(units)
          .sort()
          .map((unit) => [unit, this.present.fingerprint(unit) ?? ABSENT]),
      ),
    );
  }

  /** Why a result does not hold now, for its own units and for `alsoFor`; null when it does. */
  private whyStale(attempt: Attempt, check: Check, alsoFor: readonly string[]): string | null {
    const { result } = attempt;
    // A failure still stands on the code that it began with, once the files that it left behind are gone.
    if (result.changed.length > 0 && result.status !== 'failed') return changedInputs(result);
    if (result.definition !== check.definition) return 'the gate, a value that it uses or its script has changed';
    const snapshot = this.snapshots.get(result.snapshot) ?? {};
    const groups = { changed: [] as string[], absent: [] as string[], unseen: [] as string[], unknown: [] as string[] };
    // A sender can name any unit in a result, so the check's own is held to the snapshot too.
    const own = check.repo === null ? [] : [check.repo];
    for (const unit of this.inputsOf(unique([...unitsOf(attempt), ...own, ...alsoFor]))) {
      const [then, now] = [Object.hasOwn(snapshot, unit) ? snapshot[unit] : undefined, this.present.fingerprint(unit)];
      if (then === undefined) groups.unseen.push(unit);
      else if (then === ABSENT && this.present.leftAlone(unit)) continue;
      else if (then === ABSENT) groups.absent.push(unit);
      else if (then === UNKNOWN || now === UNKNOWN || now === undefined) groups.unknown.push(unit);
      else if (then !== now) groups.changed.push(unit);
    }
    if (groups.changed.length > 0 && result.changed.length > 0) return changedInputs(result);
    if (groups.changed.length > 0) return `${listOf(groups.changed)} changed after it ran`;
    if (groups.absent.length > 0)
      return `it ran without a checkout of ${listOf(groups.absent)}, which the task may have changed`;
    if (groups.unseen.length > 0) return `it ran without regard to ${listOf(groups.unseen)}`;
    return groups.unknown.length > 0 ? `the content of ${listOf(groups.unknown)} is unknown` : null;
  }

  private inputsOf(units: readonly string[]): string[] {
    const key = units.join('\0');
    const inputs = this.upstream.get(key) ?? this.graph.upstream(units.filter((unit) => this.graph.has(unit)));
    this.upstream.set(key, inputs);
    return [...inputs];
  }
}

/** A `once` gate has the inputs of every unit that its run covered. */
export const unitsOf = ({ run, result }: Attempt): string[] =>
  result.repo === null ? run.covered_repos : [result.repo];

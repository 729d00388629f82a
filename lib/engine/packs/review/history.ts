import * as z from 'zod';
import { groupBy } from '@/lib/system/words';

/** What became of one check in one run. */
export interface GateOutcome {
  run: string;
  task: string;
  gate: string;
  check: string;
  repo: string | null;
  status: 'passed' | 'failed' | 'blocked' | 'skipped';
  seconds: number | null;
  at: string;
}

/** Counts are of runs: a gate that fails in three repositories at once has caught once. */
export const gateHistorySchema = z.object({
  runs: z.number(),
  /** Runs in which it failed or was blocked. */
  caught: z.number(),
  /** Of those, the runs in which it was only blocked, and so checked nothing. */
  blocked: z.number(),
  skipped: z.number(),
  /** The mean time of a run, over all its repositories. Null when no command ran. */
  mean_seconds: z.number().nullable(),
  last_failure: z.object({ run: z.string(), check: z.string(), task: z.string(), at: z.string() }).nullable(),
});
export type GateHistory = z.infer<typeof gateHistorySchema>;

export class OutcomeHistory {
  private readonly ofGate: Map<string, GateOutcome[]>;
  private summaries: Record<string, GateHistory> | undefined;

  constructor(
    outcomes: readonly GateOutcome[],
    readonly runs: number,
  ) {
    this.ofGate = groupBy(outcomes, ({ gate }) => gate);
  }

  byGate(): Record<string, GateHistory> {
    this.summaries ??= Object.fromEntries([...this.ofGate].map(([id, outcomes]) => [id, summarizeOutcomes(outcomes)]));
    return this.summaries;
  }

  /** Gates of different repositories may share an id, so the id alone does not tell whose an outcome is. */
  outcomesOf(id: string, covers: (repo: string) => boolean): GateOutcome[] {
    return (this.ofGate.get(id) ?? []).filter(({ repo }) => repo === null || covers(repo));
  }
}

export function summarizeOutcomes(outcomes: readonly GateOutcome[]): GateHistory {
  const runs = {
    passed: new Set<string>(),
    failed: new Set<string>(),
    blocked: new Set<string>(),
    skipped: new Set<string>(),
  };
  for (const { status, run } of outcomes) runs[status].add(run);
  const runsWith = (...statuses: GateOutcome['status'][]): Set<string> =>
    new Set(statuses.flatMap((status) => [...runs[status]]));
  const ran = runsWith('passed', 'failed', 'blocked');
  const caught = runsWith('failed', 'blocked').size;
  const timed = runsWith('passed', 'failed').size;
  const seconds = outcomes.reduce((sum, outcome) => sum + (outcome.seconds ?? 0), 0);
  const failures = outcomes.filter(({ status }) => status === 'failed');
  return {
    runs: ran.size,
    caught,
    blocked: caught - runsWith('failed').size,
    skipped: [...runsWith('skipped')].filter((run) => !ran.has(run)).length,
    mean_seconds: timed > 0 ? Math.round((seconds / timed) * 1000) / 1000 : null,
    last_failure: failures.toSorted((a, b) => a.at.localeCompare(b.at)).at(-1) ?? null,
  };
}

import path from 'node:path';
import * as z from 'zod';
import { measurementSchema } from '@/lib/engine/packs/measures';
import { type CheckTests, checkTestsSchema } from '@/lib/engine/test-reports/schema';
import { fileNameOf } from '@/lib/system/names';
import { unique } from '@/lib/system/words';
import type { Run } from './records';
import { type Cell, type RunView, runStatusSchema, viewRun } from './run-view';

const names = z.array(z.string());
/** Worst first. */
const STATUSES = ['blocked', 'failed', 'passed', 'skipped'] as const;
const status = z.enum(STATUSES);

const executionSchema = z.object({
  repo: z.string().nullable(),
  command: z.string().nullable(),
  status,
  check: z.string(),
  run: z.string(),
  reason: z.string().optional(),
  exit: z.number().optional(),
  seconds: z.number().optional(),
  log: z.string().optional(),
  tail: z.string().optional(),
  measured: z.array(measurementSchema).optional(),
  report: checkTestsSchema.optional(),
  /** Why it says nothing about the code as it is now. */
  stale: z.string().optional(),
});
type Execution = z.infer<typeof executionSchema>;

/** What `gate report --json` prints and `gates/<task>.json` holds. */
export const gateReportSchema = z.object({
  task: z.string(),
  level: z.string(),
  scope: z.string().nullable(),
  covered_repos: names,
  scope_repos: names.nullable(),
  registry_repos: names,
  finished: z.string().nullable(),
  partial_runs: z.literal(true).optional(),
  /** The last run, and how it ended. */
  run: z.string(),
  status: runStatusSchema,
  gates: z.array(
    z.object({
      id: z.string(),
      title: z.string(),
      from_level: z.string(),
      status,
      reason: z.string().nullable(),
      pack: z.string(),
      runs: z.array(executionSchema),
      measured: z.array(measurementSchema),
      finished: z.string().nullable().optional(),
    }),
  ),
});
export type GateReport = z.infer<typeof gateReportSchema>;

interface ReportLookups {
  logOf(run: string, cell: Cell, gate: string): string;
  /** Its tests beside those of the base, where it is the task's current result. */
  testsOf?: ((run: string, check: string) => CheckTests | undefined) | undefined;
  whyStale?(check: string): string | undefined;
}

type MergedGate = {
  gate: RunView['gates'][number];
  finished: string | null;
  cells: Map<string, { cell: Cell; run: string }>;
};

/** The task's last full run, with what `--only` and `--stale` runs have added since. Null when there is no run. */
export function gateReport(runs: readonly Run[], lookups: ReportLookups): GateReport | null {
  const views = runs
    .slice(
      Math.max(
        0,
        runs.findLastIndex(({ mode }) => mode === 'full'),
      ),
    )
    .map(viewRun);
  const last = views.at(-1);
  if (!last) return null;
  const isPartial = views.some(({ mode }) => mode === 'only' || mode === 'stale');
  const gates = mergeRuns(views, runs).map(({ gate, finished, cells }) => {
    const executions = [...cells.values()].map(({ cell, run }) => executionOf(cell, run, gate.id, lookups));
    const worst = STATUSES.find((candidate) => executions.some((each) => each.status === candidate)) ?? 'skipped';
    // A pass in one repository does not speak for one that was never reached.
    const unfinished = [...cells.values()].find(({ cell }) =>
      ['not_attempted', 'queued', 'running'].includes(cell.status),
    );
    const outcome =
      worst === 'passed' && unfinished ? { status: 'blocked' as const, reason: unfinished.cell.reason } : null;
    const reason =
      worst === 'passed' ? null : (executions.find((each) => each.status === worst)?.reason ?? gate.reason);
    const { id, title, from_level, pack } = gate;
    const measured = executions.flatMap((each) => each.measured ?? []);
    return {
      id,
      title,
      from_level,
      status: worst,
      reason,
      ...outcome,
      pack,
      runs: executions,
      measured,
      ...(isPartial ? { finished } : {}),
    };
  });
  const { task, level, scope, scope_repos, registry_repos, finished, id: run } = last;
  const covered_repos = unique(views.flatMap((view) => view.covered_repos));
  const partial = isPartial ? { partial_runs: true as const } : {};
  return {
    task,
    level,
    scope,
    covered_repos,
    scope_repos,
    registry_repos,
    finished,
    ...partial,
    run,
    status: last.status,
    gates,
  };
}

function mergeRuns(views: readonly RunView[], runs: readonly Run[]): MergedGate[] {
  const merged = new Map<string, MergedGate>();
  for (const view of views) {
    for (const gate of view.gates) {
      const key = `${gate.id}\0${gate.pack}`;
      const entry = merged.get(key) ?? { gate, finished: view.finished, cells: new Map() };
      merged.set(key, entry);
      for (const cell of gate.cells) {
        const earlier = entry.cells.get(cell.check);
        if (earlier && !cell.shared && ['skipped', 'current'].includes(cell.status)) continue;
        entry.cells.set(
          cell.check,
          (cell.status === 'current' && !cell.shared && lastPass(runs, cell.check)) || { cell, run: view.id },
        );
        entry.finished = view.finished;
      }
    }
  }
  return [...merged.values()];
}

/** The result that a `--stale` run found current may be older than the last full run. */
function lastPass(runs: readonly Run[], check: string): { cell: Cell; run: string } | undefined {
  const run = runs.findLast(({ results }) =>
    results.some((result) => result.check === check && result.status === 'passed'),
  );
  const cell =
    run &&
    viewRun(run)
      .gates.flatMap(({ cells }) => cells)
      .find((each) => each.check === check);
  return run && cell ? { cell, run: run.id } : undefined;
}

function executionOf(cell: Cell, run: string, gate: string, lookups: ReportLookups): Execution {
  const { repo, command, check, exit, seconds, tail, measured } = cell;
  if (exit === null || seconds === null || cell.status === 'interrupted') {
    const couldNotRun = cell.status === 'blocked' || cell.status === 'interrupted';
    return {
      repo,
      command,
      status: couldNotRun ? 'blocked' : 'skipped',
      reason: cell.reason ?? 'it has not finished',
      check,
      run,
    };
  }
  const stale = cell.status === 'stale' ? cell.reason : lookups.whyStale?.(check);
  const report = lookups.testsOf?.(run, check) ?? cell.report;
  const log = lookups.logOf(run, cell, gate);
  const failure = cell.status === 'failed' ? { status: 'failed' as const, reason: cell.reason ?? 'it failed' } : null;
  return {
    repo,
    command,
    status: 'passed',
    ...failure,
    exit,
    seconds,
    log,
    tail,
    measured,
    ...(report && { report }),
    check,
    run,
    ...(stale ? { stale } : {}),
  };
}

/** The copies that scripts and CI artifacts read. deck never reads them back. */
export function exportFiles(stateDir: string, task: string): { record: string; logs: string } {
  const dir = path.join(stateDir, 'gates');
  return { record: path.join(dir, `${fileNameOf(task)}.json`), logs: path.join(dir, 'logs', fileNameOf(task)) };
}

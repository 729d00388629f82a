import { hostname } from 'node:os';
import * as z from 'zod';
import { type Check, checkSchema, leavesToShards, plannedGateSchema } from '@/lib/engine/gates/plan-schema';
import { measurementSchema } from '@/lib/engine/packs/measures';
import { stageRecordSchema } from '@/lib/engine/stage/record';
import { checkTestsSchema } from '@/lib/engine/test-reports/schema';
import { isAlive } from '@/lib/system/processes';
import { listOf } from '@/lib/system/words';
import { type Result, type Run, runEndSchema, runStartSchema } from './records';

export const HEARTBEAT_MS = 3000;
const SILENCE_MS = 10 * HEARTBEAT_MS;
/** Scripts tell "not attempted" from "not applicable" by this sentence. */
export const AFTER_FAILURE = 'an earlier gate failed';

const NO_FINGERPRINTS = 'it was imported, and nothing says which code it ran on';

export const runStatusSchema = z.enum([...runEndSchema.shape.outcome.options, 'running']);
export type RunStatus = z.infer<typeof runStatusSchema>;

/** Worst first: a gate has the worst status of its cells. */
const CELL_STATUSES = [
  'blocked',
  'failed',
  'interrupted',
  'running',
  'queued',
  'not_attempted',
  'stale',
  'passed',
  'current',
  'skipped',
] as const;

/** One square of a run's gate × repository matrix. */
export const cellSchema = z.object({
  check: z.string(),
  repo: z.string().nullable(),
  command: z.string().nullable(),
  /** `current`: not run again, because an earlier result still holds. `stale`: passed, but its inputs changed meanwhile. */
  status: z.enum(CELL_STATUSES),
  reason: z.string().nullable(),
  next: z.string().nullable(),
  exit: z.number().nullable(),
  seconds: z.number().nullable(),
  logged: z.boolean(),
  tail: z.string(),
  measured: z.array(measurementSchema),
  /** Absent where it reported no tests and no coverage. `base` is set only while the result holds for its task. */
  report: checkTestsSchema.optional(),
  changed: z.array(z.string()),
  stage: stageRecordSchema.optional(),
  shared: checkSchema.shape.shared,
});
export type Cell = z.infer<typeof cellSchema>;

export const runSummarySchema = runStartSchema
  .pick({
    id: true,
    task: true,
    started: true,
    machine: true,
    mode: true,
    level: true,
    why: true,
    scope: true,
    covered_repos: true,
  })
  .extend({
    actor: z.string(),
    origin: z.enum(['local', 'ci']),
    status: runStatusSchema,
    finished: z.string().nullable(),
    /** How many cells have each status. */
    counts: z.partialRecord(cellSchema.shape.status, z.number()),
  });
export type RunSummary = z.infer<typeof runSummarySchema>;

export const runViewSchema = runStartSchema
  .omit({ pid: true, waives: true, bases: true, required: true, reached_from: true })
  .extend({
    ...runSummarySchema.shape,
    gates: z.array(
      plannedGateSchema.omit({ checks: true }).extend({ status: cellSchema.shape.status, cells: z.array(cellSchema) }),
    ),
  });
export type RunView = z.infer<typeof runViewSchema>;

/** A run with no end is running only while its heartbeats come. */
export function runStatus(run: Run, now = Date.now()): RunStatus {
  if (run.end) return run.end.outcome;
  const isSilent = now - Date.parse(run.heartbeat?.at ?? run.started) > SILENCE_MS;
  return isSilent || (run.machine === hostname() && run.origin === 'local' && !isAlive(run.pid))
    ? 'interrupted'
    : 'running';
}

export function viewRun(run: Run): RunView {
  const status = runStatus(run);
  const results = new Map(run.results.map((result) => [result.check, result]));
  const counts: RunView['counts'] = {};
  const gates = run.gates.map(({ checks, ...gate }) => {
    const cells = checks.map((check) => cellOf(check, results.get(check.key), status, run.heartbeat?.running ?? []));
    for (const cell of run.mode === 'imported' ? cells : []) {
      if (cell.status === 'passed') Object.assign(cell, { status: 'stale', reason: NO_FINGERPRINTS });
    }
    for (const cell of cells) counts[cell.status] = (counts[cell.status] ?? 0) + 1;
    const worst = CELL_STATUSES.find((candidate) => cells.some((cell) => cell.status === candidate)) ?? 'skipped';
    return {
      ...gate,
      status: worst,
      reason: cells.find((cell) => cell.status === worst)?.reason ?? gate.reason,
      cells,
    };
  });
  return { ...run, status, finished: run.end?.finished ?? null, counts, gates };
}

function cellOf(check: Check, result: Result | undefined, run: RunStatus, running: readonly string[]): Cell {
  const empty = { exit: null, seconds: null, logged: false, tail: '', measured: [], changed: [] };
  const cell = {
    check: check.key,
    repo: check.repo,
    command: check.command,
    reason: check.reason,
    next: check.next,
    ...(check.shared && { shared: true }),
    ...empty,
  };
  if (result) {
    const isStale = result.status === 'passed' && result.changed.length > 0;
    const { report, ...rest } = result;
    const finished = { ...cell, ...rest, ...(report && { report: { ...report, base: null } }) };
    return isStale ? { ...finished, status: 'stale', reason: changedInputs(result) } : finished;
  }
  if (check.status === 'skipped') return { ...cell, status: check.cause === 'current' ? 'current' : 'skipped' };
  if (check.status === 'blocked') return { ...cell, status: 'blocked' };
  const isUnderWay = running.includes(check.key);
  if (run === 'running') return { ...cell, status: isUnderWay ? 'running' : 'queued', logged: isUnderWay };
  if (run !== 'interrupted') return { ...cell, status: 'not_attempted', reason: AFTER_FAILURE };
  return {
    ...cell,
    status: isUnderWay ? 'interrupted' : 'not_attempted',
    logged: isUnderWay,
    reason: 'the run was interrupted',
  };
}

const changedInputs = ({ changed }: Result): string => `its inputs changed while it ran: ${listOf(changed)}`;

/** A shard whose ladder had work, all of it for other shards. */
export const isIdleShard = ({ status, gates }: RunView): boolean =>
  status === 'empty' && leavesToShards(gates.flatMap(({ cells }) => cells));

/** Whether a run did its part. That is no verdict: the bundle says what is still required. */
export const hasSucceeded = (run: RunView): boolean =>
  run.status === 'passed' || run.status === 'stale' || isIdleShard(run);

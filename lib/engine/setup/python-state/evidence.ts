import { hostname } from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import type { Check, PlannedGate } from '@/lib/engine/gates/plan-schema';
import { measurementSchema } from '@/lib/engine/packs/measures';
import {
  IMPORTED_ID,
  type Result,
  type RunEnd,
  resultSchema,
  runEndSchema,
  runStartSchema,
} from '@/lib/engine/runs/records';
import { AFTER_FAILURE } from '@/lib/engine/runs/run-view';
import { isFile, isInside, realPath } from '@/lib/system/files';
import { LIMITS } from '@/lib/system/limits';
import { digest } from '@/lib/system/names';
import { unique } from '@/lib/system/words';
import { isRecord } from '@/lib/system/yaml-read';
import { parseRecord, timeField } from './fields';

const text = z.string().nullable().default(null);
const number = z.number().nullable().default(null);
const names = z.array(z.string()).nullable().default(null);
const status = z.enum(['passed', 'failed', 'blocked', 'skipped']);

const executionSchema = z.object({
  repo: text,
  command: text,
  status,
  reason: text,
  exit: number,
  seconds: number,
  log: text,
  tail: z.union([text, z.array(z.string()).transform((lines) => lines.join('\n'))]).default(null),
  measured: z
    .array(measurementSchema.extend({ title: text, reason: text, unit: text }).partial({ better: true }))
    .default([]),
});
type Execution = z.infer<typeof executionSchema>;

const recordSchema = z.object({
  task: z.union([z.string().min(1).max(LIMITS.taskIdLength), z.number().transform(String)]),
  level: z.string(),
  scope: text,
  covered_repos: names,
  scope_repos: names,
  registry_repos: names,
  finished: timeField,
  gates: z.array(
    z.object({
      id: z.string(),
      title: text,
      from_level: text,
      status,
      reason: text,
      pack: text,
      runs: z.array(executionSchema).default([]),
      finished: timeField.nullable().default(null),
    }),
  ),
});

export const earlierRunSchema = z.object({
  start: runStartSchema.extend({ id: runStartSchema.shape.id.startsWith(IMPORTED_ID), mode: z.literal('imported') }),
  results: z.array(resultSchema),
  end: runEndSchema,
});

export interface EarlierRun extends z.infer<typeof earlierRunSchema> {
  key: string;
  /** Each check's log, where it is still there. */
  logs: Map<string, string>;
}

/** This deck's own exports name their run. */
export const isOwnExport = (raw: unknown): boolean => isRecord(raw) && 'run' in raw;

/** A record of `gates/<task>.json` as a run. It has no definition and no snapshot, so no result of it can hold. */
export function earlierRun(file: string, raw: unknown, logsDir: string): EarlierRun {
  const record = parseRecord(file, 'gate record', recordSchema, raw);
  const { task, level, scope, scope_repos, finished } = record;
  const [results, logs, keys] = [[] as Result[], new Map<string, string>(), new Set<string>()];

  const gates = record.gates.map(({ id, runs, ...gate }): PlannedGate => {
    const isLeftOut = gate.status === 'skipped' && gate.reason !== AFTER_FAILURE;
    const executions = runs.length > 0 || isLeftOut ? runs : [executionSchema.parse(gate)];
    const checks = executions.map((execution): Check => {
      const { repo, command, status } = execution;
      const key = freeKey(keys, repo === null ? id : `${id}@${repo}`);
      const reason = execution.reason ?? (status === 'passed' ? null : gate.reason);
      const log = execution.log && logIn(logsDir, task, execution.log);
      if (log) logs.set(key, log);
      if (status !== 'skipped') {
        const at = gate.finished ?? finished;
        results.push({ ...resultOf(execution), check: key, gate: id, status, logged: Boolean(log), finished: at });
      }
      const skipped = status === 'skipped' && reason !== AFTER_FAILURE ? status : null;
      return { key, repo, command, definition: '', status: skipped, cause: null, reason, next: null };
    });
    return {
      id,
      title: gate.title ?? id,
      pack: gate.pack ?? '',
      from_level: gate.from_level ?? 'static',
      source: { file },
      per_repo: checks.some(({ repo }) => repo !== null),
      status: isLeftOut ? 'skipped' : null,
      reason: gate.reason,
      checks,
      downstream: [],
    };
  });

  const key = digest(JSON.stringify(raw));
  const start: EarlierRun['start'] = {
    ...{ id: `${IMPORTED_ID}${key.slice(0, 16)}`, task, started: finished, machine: hostname(), pid: 0, session: '' },
    ...{ mode: 'imported', level, repo_levels: null, why: null, scope, scope_repos, gates },
    ladder: unique([...gates.map(({ from_level }) => from_level), level]),
    registry_repos: record.registry_repos ?? [],
    covered_repos: record.covered_repos ?? scope_repos ?? unique(results.flatMap(({ repo }) => repo ?? [])),
    ...{ named_repos: [], toggles: [], commits: [], collection_commit: null },
  };
  return { key, start, results, end: { outcome: outcomeOf(results), finished }, logs };
}

function resultOf(execution: Execution): Omit<Result, 'check' | 'gate' | 'status' | 'logged' | 'finished'> {
  const { repo, status, reason, exit, seconds, tail, measured } = execution;
  return {
    ...{ repo, exit, seconds, tail: tail ?? '', next: null, definition: '', snapshot: '', changed: [] },
    reason: reason ?? (status === 'failed' && exit !== null ? `exit ${exit}` : null),
    measured: measured.map((each) => ({
      ...each,
      ...{ title: each.title ?? each.metric, unit: each.unit ?? '', better: each.better ?? null },
    })),
  };
}

/** A gate's id may repeat in one record. */
function freeKey(taken: Set<string>, plain: string): string {
  let key = plain;
  for (let count = 2; taken.has(key); count++) key = `${plain}~${count}`;
  taken.add(key);
  return key;
}

/** The recorded path is absolute, and the state folder may have moved since. Nothing outside the logs is read. */
function logIn(logsDir: string, task: string, recorded: string): string | null {
  const file = path.join(logsDir, task, recorded.split(`/logs/${task}/`)[1] ?? path.basename(recorded));
  return isFile(file) && isInside(realPath(logsDir), realPath(file)) ? file : null;
}

function outcomeOf(results: readonly Result[]): RunEnd['outcome'] {
  const has = (wanted: Result['status']): boolean => results.some(({ status }) => status === wanted);
  if (has('failed')) return 'failed';
  if (has('blocked')) return 'blocked';
  return has('passed') ? 'stale' : 'empty';
}

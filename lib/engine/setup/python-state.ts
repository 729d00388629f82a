import { mkdirSync, renameSync } from 'node:fs';
import { hostname } from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { consultationSchema } from '@/lib/engine/consultations/consultation';
import type { Check, PlannedGate } from '@/lib/engine/gates/plan-schema';
import { type Point, pointSchema } from '@/lib/engine/metrics/sample';
import { readSeriesFile } from '@/lib/engine/metrics/shared-history';
import { measurementSchema } from '@/lib/engine/packs/measures';
import { exportFiles } from '@/lib/engine/runs/gate-report';
import {
  IMPORTED_ID,
  type Result,
  type RunEnd,
  resultSchema,
  runEndSchema,
  runStartSchema,
} from '@/lib/engine/runs/records';
import { AFTER_FAILURE } from '@/lib/engine/runs/run-view';
import { DeckError } from '@/lib/system/errors';
import { foldersIn, isDirectory, isFile, isInside, namesIn, readJson, realPath } from '@/lib/system/files';
import { LIMITS } from '@/lib/system/limits';
import { digest } from '@/lib/system/names';
import { collectProblem, type Problem } from '@/lib/system/problems';
import { plural, unique } from '@/lib/system/words';
import { isRecord } from '@/lib/system/yaml-read';

/** The Python deck wrote local time without a zone, so this machine's is taken. */
const timeField = z
  .string()
  .refine((at) => /^\d{4}-\d\d-\d\d/.test(at) && !Number.isNaN(Date.parse(at)), 'expected a date and time')
  .transform((at) => new Date(at).toISOString());

function parseRecord<T extends z.ZodType>(file: string, noun: string, schema: T, raw: unknown): z.output<T> {
  const result = schema.safeParse(raw);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const message = `This ${noun} cannot be read: "${issue?.path.join('.')}": ${issue?.message}.`;
  throw new DeckError('invalid_file', message, 'Correct it, or move it out of the state folder.', { file });
}

/** Only what the Python deck knew: an import brings no stage, round or veto. */
export const pythonConsultationSchema = consultationSchema
  .pick({
    id: true,
    status: true,
    question: true,
    task: true,
    context: true,
    options: true,
    folded: true,
    asked_in: true,
    asked_by: true,
    answer: true,
    answered_by: true,
  })
  .extend({ asked_at: timeField, answered_at: timeField.nullable().default(null) });

export const pythonSampleSchema = pointSchema.extend({ at: timeField, run: z.null(), check: z.null() });

/** What the Python deck left in a state folder. A `key` is the same for the same record, wherever its file lies. */
export interface PythonState {
  runs: PythonRun[];
  samples: { key: string; sample: z.infer<typeof pythonSampleSchema> }[];
  consultations: { key: string; consultation: z.infer<typeof pythonConsultationSchema> }[];
  /** Files that cannot be read. */
  problems: Problem[];
  /** Lines that the Python deck skipped too. */
  skippedLines: Problem[];
}

const keptDir = (stateDir: string): string => path.join(stateDir, 'earlier');

export function readPythonState(stateDir: string): PythonState {
  const [problems, skippedLines]: [Problem[], Problem[]] = [[], []];
  const each = <T>(files: string[], read: (file: string) => T[]): T[] =>
    files.flatMap((file) => collectProblem(problems, () => read(file)) ?? []);
  const homes = [stateDir, ...foldersIn(keptDir(stateDir)).map((name) => path.join(keptDir(stateDir), name))];

  const runs = homes.flatMap((home) => {
    const logs = path.join(home, 'gates', 'logs');
    return each(filesIn(path.join(home, 'gates'), '.json', logs), (file) => {
      const raw = readJson(file);
      return isOwnExport(raw) ? [] : [readPythonRun(file, raw, logs)];
    });
  });
  const samples = each(filesIn(path.join(stateDir, 'metrics'), '.jsonl'), (file) => {
    const { points, skipped } = readSeriesFile(file);
    if (skipped.length > 0) {
      const message = `${plural(skipped.length, 'malformed line')} left out.`;
      skippedLines.push({
        message,
        next: 'Correct it and import again to keep it.',
        source: { file, line: skipped[0] },
      });
    }
    // A row that names its run is this deck's own, in a shared store.
    return keyedSamples(points.filter(({ run }) => run === null));
  });
  const consultations = each(filesIn(path.join(stateDir, 'consultations'), '.json'), (file) => {
    const raw = readJson(file);
    const consultation = parseRecord(file, 'consultation', pythonConsultationSchema, raw);
    return [{ key: digest(JSON.stringify(raw)), consultation }];
  });
  return {
    runs: distinct(runs).sort((a, b) => a.end.finished.localeCompare(b.end.finished)),
    samples: distinct(samples),
    consultations: distinct(consultations),
    problems,
    skippedLines,
  };
}

/** At any depth: a task such as `fix/a` went into its file name unescaped. */
function filesIn(dir: string, ending: string, except?: string): string[] {
  return namesIn(dir).flatMap((name) => {
    const file = path.join(/* turbopackIgnore: true */ dir, name);
    if (isDirectory(file)) return file === except ? [] : filesIn(file, ending);
    return name.endsWith(ending) ? [file] : [];
  });
}

/** Two equal rows are two samples, as from two runs in one second. */
function keyedSamples(points: readonly Point[]): PythonState['samples'] {
  const seen = new Map<string, number>();
  return points.map((point) => {
    const { at, task, gate, metric, repo, value } = point;
    const row = JSON.stringify([at, task, gate, metric, repo, value]);
    seen.set(row, (seen.get(row) ?? 0) + 1);
    return { key: digest(`${row}${seen.get(row)}`), sample: pythonSampleSchema.parse({ ...point, check: null }) };
  });
}

const distinct = <T extends { key: string }>(items: T[]): T[] => [
  ...new Map(items.map((item) => [item.key, item])).values(),
];

/** A task's export takes the place of the Python deck's record and logs. They move to where the import still finds them. */
export function keepPythonRecord(stateDir: string, task: string): void {
  const { record, logs } = exportFiles(stateDir, task);
  const raw = collectProblem([], () => readJson(record));
  if (!raw || isOwnExport(raw)) return;
  const kept = exportFiles(path.join(keptDir(stateDir), `${Date.now()}`), task);
  mkdirSync(path.dirname(kept.logs), { recursive: true });
  renameSync(record, kept.record);
  if (isDirectory(logs)) renameSync(logs, kept.logs);
}

/** Such as "2 gate records" and "40 metric samples". */
export function countsInWords(counts: Record<'runs' | 'samples' | 'consultations', number>): string[] {
  const nouns = [
    [counts.runs, 'gate record'],
    [counts.samples, 'metric sample'],
    [counts.consultations, 'consultation'],
  ] as const;
  return nouns.flatMap(([count, noun]) => (count > 0 ? [plural(count, noun)] : []));
}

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

export const pythonRunSchema = z.object({
  start: runStartSchema.extend({ id: runStartSchema.shape.id.startsWith(IMPORTED_ID), mode: z.literal('imported') }),
  results: z.array(resultSchema),
  end: runEndSchema,
});

interface PythonRun extends z.infer<typeof pythonRunSchema> {
  key: string;
  /** Each check's log, where it is still there. */
  logs: Map<string, string>;
}

/** This deck's own exports name their run. */
const isOwnExport = (raw: unknown): boolean => isRecord(raw) && 'run' in raw;

/** A record of `gates/<task>.json` as a run. It has no definition and no snapshot, so no result of it can hold. */
function readPythonRun(file: string, raw: unknown, logsDir: string): PythonRun {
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
      const log = execution.log && findLog(logsDir, task, execution.log);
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
  const start: PythonRun['start'] = {
    id: `${IMPORTED_ID}${key.slice(0, 16)}`,
    task,
    started: finished,
    machine: hostname(),
    pid: 0,
    session: '',
    mode: 'imported',
    level,
    repo_levels: null,
    why: null,
    scope,
    scope_repos,
    gates,
    ladder: unique([...gates.map(({ from_level }) => from_level), level]),
    registry_repos: record.registry_repos ?? [],
    covered_repos: record.covered_repos ?? scope_repos ?? unique(results.flatMap(({ repo }) => repo ?? [])),
    named_repos: [],
    toggles: [],
    commits: [],
    collection_commit: null,
  };
  return { key, start, results, end: { outcome: outcomeOf(results), finished }, logs };
}

function resultOf(execution: Execution): Omit<Result, 'check' | 'gate' | 'status' | 'logged' | 'finished'> {
  const { repo, status, reason, exit, seconds, tail, measured } = execution;
  return {
    repo,
    exit,
    seconds,
    tail: tail ?? '',
    next: null,
    definition: '',
    snapshot: '',
    changed: [],
    reason: reason ?? (status === 'failed' && exit !== null ? `exit ${exit}` : null),
    measured: measured.map((each) => ({
      ...each,
      title: each.title ?? each.metric,
      unit: each.unit ?? '',
      better: each.better ?? null,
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
function findLog(logsDir: string, task: string, recorded: string): string | null {
  const file = path.join(logsDir, task, recorded.split(`/logs/${task}/`)[1] ?? path.basename(recorded));
  return isFile(file) && isInside(realPath(logsDir), realPath(file)) ? file : null;
}

function outcomeOf(results: readonly Result[]): RunEnd['outcome'] {
  const has = (wanted: Result['status']): boolean => results.some(({ status }) => status === wanted);
  if (has('failed')) return 'failed';
  if (has('blocked')) return 'blocked';
  return has('passed') ? 'stale' : 'empty';
}

import { type Dirent, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { parseEnv, stripVTControlCharacters } from 'node:util';
import { PGraph, PGraphError } from 'p-graph';
import { UNKNOWN } from '@/lib/engine/change/report';
import {
  findObstacle,
  GitTrace,
  RUNNING_CHECK,
  sparseCheckoutObstacle,
  workingDir,
} from '@/lib/engine/gates/obstacles';
import type { GatePlan, PlannedCheck } from '@/lib/engine/gates/plan';
import type { Check, Obstacle } from '@/lib/engine/gates/plan-schema';
import { outsideScripts } from '@/lib/engine/gates/script-digests';
import { withUnitsBetween } from '@/lib/engine/gates/selection';
import type { Graph } from '@/lib/engine/graph/graph';
import type { Knowledge } from '@/lib/engine/knowledge';
import { togglesOf } from '@/lib/engine/packs/gates';
import { takeMeasures } from '@/lib/engine/packs/measures';
import { logFile } from '@/lib/engine/runs/logs/file';
import { failureExcerpt } from '@/lib/engine/runs/logs/search';
import { RUN_CHECKOUTS, type UnitLocator } from '@/lib/engine/workspace/unit-locator';
import type { Variables } from '@/lib/system/environment';
import { ancestorsOf, isFile, isInside, readFileEnd } from '@/lib/system/files';
import { LIMITS } from '@/lib/system/limits';
import { maskText, secretsIn } from '@/lib/system/secrets';
import { ShellPool } from '@/lib/system/shell';
import type { InputState, InputWatch } from './input-watch';
import type { Result, RunEnd, Snapshot } from './records';

interface RunnerSetup {
  id: string;
  knowledge: Knowledge;
  locator: UnitLocator;
  watch: InputWatch;
  /** The units whose content a check is about. */
  inputsOf(check: PlannedCheck): string[];
  secrets: readonly string[];
  jobs: number;
  keepGoing: boolean;
  signal: AbortSignal | undefined;
  onStart(check: Check, gate: string): Promise<unknown> | undefined;
  /** As soon as the command ends. Its result follows once the inputs have been read again. */
  onFinish(result: Result): void;
  store(results: Result[], snapshots: Snapshot[]): Promise<unknown>;
}

const DEFAULT_TIMEOUT_SECONDS = 1800;
const TAIL_LINES = 12;
const TAIL_BYTES = 8192;
// Reading the inputs after each of many quick checks would take longer than the checks.
const FLUSH_AFTER_MS = 500;

/** Runs each planned check, rung by rung, and stores its result with the inputs that it was about. */
export class Runner {
  private readonly results: Result[] = [];
  private unflushed: { result: Result; before: InputState; check: PlannedCheck; hasOutputs: boolean }[] = [];
  private flushing: Promise<void> = Promise.resolve();
  private flushedAt = performance.now();

  private readonly shells: ShellPool;
  private readonly trace: GitTrace;

  constructor(private readonly setup: RunnerSetup) {
    this.trace = new GitTrace(setup.locator, setup.watch.latest.units);
    this.shells = new ShellPool({
      ...setup.knowledge.env.vars,
      ...this.trace.vars,
      [RUN_CHECKOUTS]: setup.locator.chosen.join(':'),
    });
  }

  run(plans: readonly GatePlan[]): Promise<RunEnd['outcome']> {
    return this.runPlans(plans).finally(() => {
      this.trace.close();
      return this.shells.close();
    });
  }

  private async runPlans(plans: readonly GatePlan[]): Promise<RunEnd['outcome']> {
    const { knowledge, jobs, keepGoing, signal } = this.setup;
    for (const plan of plans) {
      const checks = plan.checks.filter(({ status }) => status !== 'skipped');
      // Two deployments to one host would trip over each other.
      const parallel = togglesOf(plan.gate).includes('target') ? 1 : jobs;
      await inGraphOrder(knowledge.graph, checks, parallel, (check) => this.runCheck(plan, check));
      await this.flush();
      if (signal?.aborted) return 'interrupted';
      if (!keepGoing && this.results.some(({ status }) => status !== 'passed')) break;
    }
    if (this.results.some(({ status }) => status === 'failed')) return 'failed';
    if (this.results.some(({ status }) => status === 'blocked')) return 'blocked';
    if (this.results.some(({ changed }) => changed.length > 0)) return 'stale';
    const hasCurrent = plans.some(({ checks }) => checks.some(({ cause }) => cause === 'current'));
    return this.results.length > 0 || hasCurrent ? 'passed' : 'empty';
  }

  private async runCheck(plan: GatePlan, check: PlannedCheck): Promise<void> {
    const { knowledge, locator, watch, signal, secrets, inputsOf } = this.setup;
    if (signal?.aborted) return;
    const before = watch.latest;
    const obstacle = this.obstacleOf(check, before);
    const scripts = outsideScripts(knowledge, locator, check.command ?? '', workingDir(locator, check));
    const blockedBy = ({ reason, next }: Obstacle): Pick<Result, 'status' | 'reason' | 'next'> => ({
      status: 'blocked',
      reason: maskText(reason, secrets),
      next: maskText(next, secrets),
    });
    const { position } = this.trace;
    const outcome = obstacle ? blockedBy(obstacle) : await this.execute(plan, check);
    const unseen = outcome.status === 'passed' && this.trace.unseenSince(position, before.units, inputsOf(check));
    const result: Result = {
      ...{ check: check.key, gate: plan.id, repo: check.repo, definition: check.definition, snapshot: before.id },
      ...{ reason: null, next: null, exit: null, seconds: null, logged: false, tail: '', measured: [], changed: [] },
      ...outcome,
      ...(unseen && blockedBy(unseen)),
      ...(Object.keys(scripts).length > 0 && { scripts }),
      finished: new Date().toISOString(),
    };
    this.unflushed.push({ result, before, check, hasOutputs: Boolean(plan.gate.entry.outputs) });
    this.setup.onFinish(result);
    if (result.status === 'failed' || performance.now() - this.flushedAt > FLUSH_AFTER_MS) await this.flush();
  }

  private obstacleOf(check: PlannedCheck, { snapshot, units }: InputState): Obstacle | null {
    if (check.status === 'blocked') return { reason: check.reason ?? '', next: check.next ?? '' };
    const { locator, inputsOf } = this.setup;
    const isPartial = (name: string): boolean => Boolean(units.get(name)?.sparse.length) && locator.of(name).present;
    const partial = [...units.keys()].some(isPartial) && !check.only ? inputsOf(check).find(isPartial) : undefined;
    if (partial !== undefined) return sparseCheckoutObstacle(locator.of(partial), units.get(partial)?.sparse ?? []);
    const hasUnknown = Object.values(snapshot).includes(UNKNOWN);
    const unknown = hasUnknown ? inputsOf(check).find((unit) => snapshot[unit] === UNKNOWN) : undefined;
    if (unknown === undefined) return findObstacle(check, locator, locator.chosen.length > 0 ? inputsOf(check) : []);
    const next = `Run "git status" in ${locator.of(unknown).dir}, and mend what it reports.`;
    return { reason: `${unknown} cannot be read (${units.get(unknown)?.error})`, next };
  }

  private async execute(
    { id, gate: { entry } }: GatePlan,
    check: Check,
  ): Promise<Partial<Result> & Pick<Result, 'status'>> {
    const { knowledge, locator, signal } = this.setup;
    const log = logFile(knowledge.workspace.stateDir, this.setup.id, check.key);
    const timeoutSeconds = entry.timeout ?? DEFAULT_TIMEOUT_SECONDS;
    await this.setup.onStart(check, id);
    const vars = { [RUNNING_CHECK]: `${this.setup.id} ${check.key}` };
    const job = { command: check.command ?? '', cwd: workingDir(locator, check), vars };
    const secrets = [...this.setup.secrets, ...secretsOfEnvFiles(knowledge.workspace.root, job.cwd)];
    const { exit, ended, seconds } = await this.shells.run({ ...job, timeoutSeconds, logFile: log, secrets, signal });

    const end = readFileEnd(log, entry.measures?.length ? LIMITS.measuredLogBytes : TAIL_BYTES);
    const output = { ...end, text: stripVTControlCharacters(end.text).replaceAll('\r\n', '\n') };
    const tail = output.text.slice(-TAIL_BYTES).trimEnd().split('\n').slice(-TAIL_LINES).join('\n');
    const ran = { exit, seconds, logged: true, tail };
    if (ended === 'interrupt') return { ...ran, status: 'interrupted', reason: 'the run was interrupted' };
    const measured = takeMeasures(id, check.repo, entry.measures ?? [], output);
    if (exit === 0) return { ...ran, measured, status: 'passed' };
    const reason = ended === 'timeout' ? `it timed out after ${timeoutSeconds} s` : `it exited with ${exit}`;
    return { ...ran, tail: await failureExcerpt(log, tail), measured, status: 'failed', reason };
  }

  /** Reads the inputs again, then stores the results that waited for that. */
  private flush(): Promise<void> {
    this.flushing = this.flushing.then(async () => {
      const { watch, store, inputsOf } = this.setup;
      const batch = this.unflushed;
      this.unflushed = [];
      if (batch.length === 0) return;
      const executed = batch.filter(({ result }) => result.logged);
      await watch.reread(
        [...new Set(executed.flatMap(({ check }) => inputsOf(check)))],
        executed.some(({ hasOutputs }) => hasOutputs),
      );
      for (const { result, before, check } of executed) {
        if (before.id !== watch.latest.id) result.changed = watch.changedSince(before, inputsOf(check));
      }
      const results = batch.map(({ result }) => result);
      await store(results, [...new Set(batch.map(({ before }) => before.snapshot))]);
      this.results.push(...results);
      this.flushedAt = performance.now();
    });
    return this.flushing;
  }
}

/** Runs up to `jobs` checks at once, each after those of the repositories that impact its own. */
async function inGraphOrder<T extends Check>(
  graph: Graph,
  checks: readonly T[],
  jobs: number,
  run: (check: T) => Promise<void>,
): Promise<void> {
  if (jobs === 1 || checks.length < 2) {
    for (const check of checks) await run(check);
    return;
  }
  const byRepo = new Map(checks.map((check) => [check.repo ?? '', check]));
  // A unit with no check of its own still passes the wait on.
  const nodes = new Map(withUnitsBetween(graph, [...byRepo.keys()]).map((name) => [name, {}]));
  const edges = [...nodes.keys()].flatMap((from) =>
    graph
      .impacts(from)
      .filter((to) => nodes.has(to))
      .map((to): [string, string] => [from, to]),
  );
  const runUnit = async (name: string): Promise<void> => {
    const check = byRepo.get(name);
    if (check) await run(check);
  };
  // `continue` lets the checks under way finish before an error is thrown.
  await new PGraph(nodes, edges).run({ concurrency: jobs, run: runUnit, continue: true }).catch((error: unknown) => {
    throw error instanceof PGraphError ? error.taskErrors[0] : error;
  });
}

const ENV_FILE = /^\.env(rc)?$|^\.env\.|\.env$/;
const SAMPLE = /example|sample|template/;

/** The usual passwords of a developer's own database. Masking them would only garble a log. */
const COMMON_PASSWORD =
  /^(postgres(ql)?|passw(or)?d|secret|changeme|example|default|develop(ment)?|testing|mariadb|rabbitmq|minioadmin)$/i;

/** The secrets that a gate in this folder may load for itself: those of the `.env` files from one level below it up to the root. */
function secretsOfEnvFiles(root: string, cwd: string): string[] {
  const above = ancestorsOf(cwd).filter((dir) => dir === cwd || isInside(root, dir));
  const below = entriesOf(cwd).flatMap((entry) =>
    entry.isDirectory() && entry.name !== 'node_modules' ? [path.join(cwd, entry.name)] : [],
  );
  return [...above, ...below]
    .flatMap((dir) =>
      entriesOf(dir).flatMap(({ name }) => (ENV_FILE.test(name) && !SAMPLE.test(name) ? [path.join(dir, name)] : [])),
    )
    .filter(isFile)
    .flatMap((file) => secretsIn(parseEnv(textOf(file)) as Variables))
    .filter((secret) => !COMMON_PASSWORD.test(secret));
}

/** Not `readText`: a file that is not UTF-8 has secrets too. */
const textOf = (file: string): string => orElse('', () => new TextDecoder().decode(readFileSync(file)));

const entriesOf = (dir: string): Dirent[] => orElse([], () => readdirSync(dir, { withFileTypes: true }));

/** What deck cannot read, the gate cannot either. */
function orElse<T>(fallback: T, read: () => T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}

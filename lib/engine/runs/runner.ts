import { PGraph, PGraphError } from 'p-graph';
import { UNKNOWN } from '@/lib/engine/change/report';
import { findObstacle, GitTrace, sparseCheckoutObstacle, workingDir } from '@/lib/engine/gates/obstacles';
import type { GatePlan, PlannedCheck } from '@/lib/engine/gates/plan';
import type { Check, Obstacle } from '@/lib/engine/gates/plan-schema';
import { outsideScripts } from '@/lib/engine/gates/script-digests';
import { withUnitsBetween } from '@/lib/engine/gates/selection';
import { runsScriptOfTask, usesTarget } from '@/lib/engine/gates/sharing';
import type { Graph } from '@/lib/engine/graph/graph';
import type { Knowledge } from '@/lib/engine/knowledge';
import { writtenBy } from '@/lib/engine/packs/schemas/gates';
import type { TestReport } from '@/lib/engine/test-reports/schema';
import { RUN_CHECKOUTS, type UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { maskText } from '@/lib/system/secrets';
import { ShellPool } from '@/lib/system/shell';
import { type Execution, Executor, type OnStage } from './execute';
import type { InputState, InputWatch } from './input-watch';
import type { Result, RunEnd, Snapshot } from './records';

interface RunnerSetup {
  id: string;
  knowledge: Knowledge;
  locator: UnitLocator;
  watch: InputWatch;
  /** Absent for a run in the working copies. */
  onStage?: OnStage | undefined;
  /** The units whose content a check is about. */
  inputsOf(check: PlannedCheck): string[];
  secrets: readonly string[];
  jobs: number;
  keepGoing: boolean;
  signal: AbortSignal | undefined;
  onStart(check: Check, gate: string): Promise<unknown> | undefined;
  /** As soon as the command ends. Its result follows once the inputs have been read again. */
  onFinish(result: Result): void;
  /** `reports` are those that the results name. */
  store(results: Result[], snapshots: Snapshot[], reports: TestReport[]): Promise<unknown>;
}

/** A result that waits to be stored. */
interface Finished {
  result: Result;
  before: InputState;
  check: PlannedCheck;
  wholeReport: TestReport | undefined;
  hasOutputs: boolean;
}

// Reading the inputs after each of many quick checks would take longer than the checks.
const FLUSH_AFTER_MS = 500;

/** Runs each planned check, rung by rung, and stores its result with the inputs that it was about. */
export class Runner {
  private readonly results: Result[] = [];
  private unflushed: Finished[] = [];
  private flushing: Promise<void> = Promise.resolve();
  private flushedAt = performance.now();

  private readonly shells: ShellPool;
  private readonly trace: GitTrace;
  private readonly executor: Executor;

  constructor(private readonly setup: RunnerSetup) {
    this.trace = new GitTrace(setup.locator, setup.watch.current.units);
    this.shells = new ShellPool({
      ...setup.knowledge.env.vars,
      ...this.trace.vars,
      [RUN_CHECKOUTS]: setup.locator.chosen.join(':'),
    });
    this.executor = new Executor(setup, this.shells);
  }

  run(plans: readonly GatePlan[]): Promise<RunEnd['outcome']> {
    return this.runPlans(plans).finally(() => {
      this.trace.close();
      this.executor.close();
      return this.shells.close();
    });
  }

  private async runPlans(plans: readonly GatePlan[]): Promise<RunEnd['outcome']> {
    const { knowledge, jobs, keepGoing, signal } = this.setup;
    for (const plan of plans) {
      const checks = plan.checks.filter(({ status }) => status !== 'skipped');
      // Two deployments to one host would trip over each other.
      const parallel = usesTarget(plan.gate) ? 1 : jobs;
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
    const before = watch.current;
    const [command, cwd] = [check.command ?? '', workingDir(locator, check)];
    const scripts = outsideScripts(knowledge, locator, command, cwd);
    const usesTask = check.isShareable && runsScriptOfTask(command, cwd);
    const { position } = this.trace;
    const { wholeReport, ...outcome } = await this.attempt(plan, check, before);
    const unseen = outcome.status === 'passed' && this.trace.unseenSince(position, before.units, inputsOf(check));
    const result: Result = {
      ...{ check: check.key, gate: plan.id, repo: check.repo, definition: check.definition, snapshot: before.id },
      ...{ reason: null, next: null, exit: null, seconds: null, logged: false, tail: '', measured: [], changed: [] },
      ...outcome,
      ...(unseen && { status: 'blocked', ...unseen }),
      ...(Object.keys(scripts).length > 0 && { scripts }),
      ...(usesTask && { uses_task: true }),
      finished: new Date().toISOString(),
    };
    for (const key of ['reason', 'next'] as const) result[key] &&= maskText(result[key], secrets);
    this.unflushed.push({ result, before, check, wholeReport, hasOutputs: writtenBy(plan.gate.entry).length > 0 });
    this.setup.onFinish(result);
    if (result.status === 'failed' || performance.now() - this.flushedAt > FLUSH_AFTER_MS) await this.flush();
  }

  private async attempt(plan: GatePlan, check: PlannedCheck, before: InputState): Promise<Execution> {
    if (check.status === 'blocked') return { status: 'blocked', reason: check.reason ?? '', next: check.next ?? '' };
    const unprepared = this.executor.unprepared(check);
    if (unprepared) return unprepared;
    const obstacle = this.obstacleOf(check, before);
    if (obstacle) return { status: 'blocked', ...obstacle };
    await this.setup.onStart(check, plan.id);
    return this.executor.run(plan, check);
  }

  private obstacleOf(check: PlannedCheck, { snapshot, units }: InputState): Obstacle | null {
    const { locator, inputsOf } = this.setup;
    const isPartial = (name: string): boolean => Boolean(units.get(name)?.sparse.length) && locator.of(name).present;
    const partial =
      [...units.keys()].some(isPartial) && !check.only?.units ? inputsOf(check).find(isPartial) : undefined;
    if (partial !== undefined) return sparseCheckoutObstacle(locator.of(partial), units.get(partial)?.sparse ?? []);
    const hasUnknown = Object.values(snapshot).includes(UNKNOWN);
    const unknown = hasUnknown ? inputsOf(check).find((unit) => snapshot[unit] === UNKNOWN) : undefined;
    if (unknown === undefined) return findObstacle(check, locator, locator.isStage ? inputsOf(check) : []);
    const next = `Run "git status" in ${locator.of(unknown).dir}, and mend what it reports.`;
    return { reason: `${unknown} cannot be read (${units.get(unknown)?.error})`, next };
  }

  /** Reads the inputs again, then stores the results that waited for that. */
  private flush(): Promise<void> {
    this.flushing = this.flushing.then(async () => {
      const { watch, store, inputsOf } = this.setup;
      const batch = this.unflushed;
      this.unflushed = [];
      if (batch.length === 0) return;
      const executed = batch.filter(({ result }) => result.exit !== null);
      await watch.reread(
        [...new Set(executed.flatMap(({ check }) => inputsOf(check)))],
        executed.some(({ hasOutputs }) => hasOutputs),
      );
      for (const { result, before, check } of executed)
        result.changed = watch.changedSince(before, inputsOf(check), check.only?.key);
      const results = batch.map(({ result }) => result);
      const reports = batch.flatMap(({ wholeReport }) => wholeReport ?? []);
      await store(results, [...new Set(batch.map(({ before }) => before.snapshot))], reports);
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

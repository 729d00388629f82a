import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { secretsOfEnvFiles } from '@/lib/engine/gates/env-files';
import { faultOfMachine, RUNNING_CHECK, workingDir } from '@/lib/engine/gates/obstacles';
import type { GatePlan, PlannedCheck } from '@/lib/engine/gates/plan';
import type { Knowledge } from '@/lib/engine/knowledge';
import { takeMeasures } from '@/lib/engine/packs/measures';
import { logFile } from '@/lib/engine/runs/logs/file';
import { failureExcerpt } from '@/lib/engine/runs/logs/search';
import type { StageFailure } from '@/lib/engine/stage/preparation';
import type { CheckUnits, Stage } from '@/lib/engine/stage/stage';
import { assemble } from '@/lib/engine/test-reports/assemble';
import { type Collected, Collector } from '@/lib/engine/test-reports/collector';
import { describeFault, failedTests, judgeReports } from '@/lib/engine/test-reports/judge';
import type { TestReport } from '@/lib/engine/test-reports/schema';
import { SourceFiles } from '@/lib/engine/test-reports/source-files';
import { countTests, summarize } from '@/lib/engine/test-reports/summary';
import type { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { userHome } from '@/lib/system/environment';
import { readFileEnd, realPath } from '@/lib/system/files';
import { LIMITS } from '@/lib/system/limits';
import type { ShellPool } from '@/lib/system/shell';
import type { InputWatch } from './input-watch';
import type { Result } from './records';

export type Execution = Partial<Result> & Pick<Result, 'status'> & { wholeReport?: TestReport };

export interface OnStage {
  stage: Stage;
  unitsOf(check: PlannedCheck): CheckUnits;
  /** For a consumer that the task changed: a stage without its links, and the check as it runs there. */
  asPinned(check: PlannedCheck): Promise<{ stage: Stage; check: PlannedCheck }> | null;
}

interface ExecutorSetup {
  id: string;
  knowledge: Knowledge;
  locator: UnitLocator;
  watch: InputWatch;
  onStage?: OnStage | undefined;
  inputsOf(check: PlannedCheck): string[];
  secrets: readonly string[];
  signal: AbortSignal | undefined;
}

const DEFAULT_TIMEOUT_SECONDS = 1800;
const TAIL_LINES = 12;
const TAIL_BYTES = 8192;
const INTERRUPTED = { status: 'interrupted', reason: 'the run was interrupted' } as const;

/** Runs the command of one check, in a working copy or on the stage. Close it after the last. */
export class Executor {
  private readonly collector: Collector;

  constructor(
    private readonly setup: ExecutorSetup,
    private readonly shells: ShellPool,
  ) {
    this.collector = new Collector(setup.knowledge);
  }

  close(): void {
    this.collector.close();
  }

  /** The result of a check for which the stage could not be made ready. It has the log of the step that failed. */
  unprepared(check: PlannedCheck): Execution | null {
    const { onStage } = this.setup;
    const failure = onStage?.stage.failureOf(onStage.unitsOf(check));
    if (!onStage || !failure) return null;
    const { reason, next } = failure;
    const logged = this.addLogOf(failure, check);
    const stage = onStage.stage.recordOf(onStage.unitsOf(check));
    return { status: 'blocked', reason, next, stage, logged, tail: logged ? tailOf(this.outputOf(check).text) : '' };
  }

  async run(plan: GatePlan, check: PlannedCheck): Promise<Execution> {
    const { onStage, locator, signal } = this.setup;
    if (!onStage) return this.command(plan, check, locator, {});
    const [{ stage }, units] = [onStage, onStage.unitsOf(check)];
    const ran = await this.command(plan, check, locator, stage.varsOf(units));
    if (ran.status !== 'passed') return { ...ran, stage: stage.recordOf(units) };
    const { record, failure } = await stage.prove(units, this.logOf(check));
    const second = failure ? null : await onStage.asPinned(check);
    const as_pinned = second && (await this.runAsPinned(plan, second.check, second.stage, units));
    if (signal?.aborted && (failure || second)) return { ...ran, ...INTERRUPTED, stage: record };
    if (failure) return { ...ran, status: 'blocked', reason: failure.reason, next: failure.next, stage: record };
    return { ...ran, stage: { ...record, ...(as_pinned && { as_pinned }) } };
  }

  private async runAsPinned(
    plan: GatePlan,
    check: PlannedCheck,
    stage: Stage,
    units: CheckUnits,
  ): Promise<{ passed: boolean; reason: string | null }> {
    appendFileSync(this.logOf(check), '--- the same check, with the versions that it pins\n');
    const failure = stage.failureOf(units);
    if (failure) this.addLogOf(failure, check);
    const { reason = null } = failure ?? (await this.command(plan, check, stage.locator, stage.varsOf(units)));
    // Without a lockfile, only a new install finds the release.
    if (reason !== null) stage.forget(units.own);
    return { passed: reason === null, reason };
  }

  private async command(
    { id, gate: { entry } }: GatePlan,
    check: PlannedCheck,
    locator: UnitLocator,
    more: Record<string, string>,
  ): Promise<Execution> {
    const { knowledge, signal } = this.setup;
    const [log, command, cwd] = [this.logOf(check), check.command ?? '', workingDir(locator, check)];
    const timeoutSeconds = entry.timeout ?? DEFAULT_TIMEOUT_SECONDS;
    const env = { ...knowledge.env, cwd, vars: { ...knowledge.env.vars, ...more } };
    const dirs = check.repo === null ? [cwd, ...this.unitDirs(check, locator).values()] : [cwd];
    const watched = this.collector.watch({ declared: entry.reports, cwd, dirs, vars: env.vars, log });
    const vars = { ...more, ...watched.vars, [RUNNING_CHECK]: `${this.setup.id} ${check.key}` };
    const root = locator.isStage ? locator.root : knowledge.workspace.root;
    const secrets = [...this.setup.secrets, ...secretsOfEnvFiles(root, cwd)];
    const { exit, ended, seconds } = await this.shells.run({
      command,
      cwd,
      vars,
      timeoutSeconds,
      logFile: log,
      secrets,
      signal,
    });

    const output = this.outputOf(check, entry.measures?.length ? LIMITS.measuredLogBytes : TAIL_BYTES);
    const ran = { exit, seconds, logged: true, tail: tailOf(output.text) };
    if (ended === 'interrupt') return { ...ran, ...INTERRUPTED };
    const measured = takeMeasures(id, check.repo, entry.measures ?? [], output);
    const fault = exit !== 0 && faultOfMachine(command, exit, env);
    if (fault) return { ...ran, ...fault, status: 'blocked' };

    const collected = watched.collect();
    const report = this.reportOf(collected, check, locator, secrets, exit === 0);
    const counts = report && collected.reports.some(({ tests }) => tests) ? countTests(report.tests) : null;
    const unreadable = collected.faults.find(({ kind }) => kind === 'unreadable');
    const exited = `it exited with ${exit}${unreadable ? `, and ${describeFault(unreadable)}` : ''}`;
    const reason = ended === 'timeout' ? `it timed out after ${timeoutSeconds} s` : (failedTests(counts) ?? exited);
    const outcome = exit === 0 ? judgeReports(collected, counts) : { status: 'failed' as const, reason };
    const tail = outcome?.status === 'failed' ? await failureExcerpt(log, ran.tail) : ran.tail;
    for (const each of collected.ignored) appendFileSync(log, `--- deck: ${describeFault(each)}\n`);
    const reported = report && { report: summarize(report), wholeReport: report };
    return { ...ran, tail, measured, status: 'passed', ...outcome, ...reported };
  }

  private reportOf(
    collected: Collected,
    check: PlannedCheck,
    locator: UnitLocator,
    secrets: readonly string[],
    hasPassed: boolean,
  ): TestReport | null {
    if (collected.reports.length === 0) return null;
    const { knowledge, watch } = this.setup;
    const units = this.unitDirs(check, locator);
    const ownFiles = (): string[] =>
      (check.repo === null ? [...units.keys()] : [check.repo]).flatMap((name) => {
        const { dir, checkout } = locator.of(name);
        const [own] = watch.current.units.get(name)?.files ?? [];
        const top = realPath(checkout?.top ?? dir ?? '');
        return [...(own?.keys() ?? [])].map((file) => path.join(top, file));
      });
    const cwd = realPath(workingDir(locator, check));
    const folders = new Map([
      [userHome(knowledge.env), '~'],
      [realPath(knowledge.workspace.stateDir), 'STATE'],
      [realPath(locator.root), 'ROOT'],
    ]);
    const sources = new SourceFiles({ cwd, units, ownFiles, folders });
    const report = assemble(collected.reports, { sources, secrets, hasPassed });
    // An empty report says that no test ran, which only a whole report of tests can tell.
    return report.tests.length > 0 || report.coverage.length > 0 || collected.tellsAllTests ? report : null;
  }

  private unitDirs(check: PlannedCheck, locator: UnitLocator): Map<string, string> {
    const names = [...(check.repo === null ? [] : [check.repo]), ...this.setup.inputsOf(check)];
    return new Map(
      names.map((name) => locator.of(name)).flatMap(({ name, dir }) => (dir ? [[name, realPath(dir)]] : [])),
    );
  }

  private logOf({ key }: PlannedCheck): string {
    return logFile(this.setup.knowledge.workspace.stateDir, this.setup.id, key);
  }

  private outputOf(check: PlannedCheck, bytes = TAIL_BYTES): { text: string; whole: boolean } {
    const end = readFileEnd(this.logOf(check), bytes);
    return { ...end, text: stripVTControlCharacters(end.text).replaceAll('\r\n', '\n') };
  }

  /** False where there is none, or no room for it. */
  private addLogOf({ log }: StageFailure, check: PlannedCheck): boolean {
    if (log === null) return false;
    try {
      mkdirSync(path.dirname(this.logOf(check)), { recursive: true });
      appendFileSync(this.logOf(check), readFileSync(log));
      return true;
    } catch {
      return false;
    }
  }
}

const tailOf = (text: string): string => text.slice(-TAIL_BYTES).trimEnd().split('\n').slice(-TAIL_LINES).join('\n');

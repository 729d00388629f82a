import { STORE_TOGGLE, storeOf, storeOfRun } from '@/lib/engine/metrics/store';
import { noTrend } from '@/lib/engine/metrics/trend';
import { commandOf } from '@/lib/engine/packs/gates';
import { exportFiles } from '@/lib/engine/runs/gate-report';
import { viewRun } from '@/lib/engine/runs/run-view';
import type { Finding } from '@/lib/engine/verdict/findings';
import type { Caveat } from '@/lib/engine/verdict/schema';
import { CHECK_STATES } from '@/lib/engine/verdict/schema';
import { formatProblem, type Problem } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import { checkTestsOf } from './check-tests';
import type { BundleFacts } from './facts';
import type { Bundle, CheckState, GateState, Rung } from './schema';

const RUNS_LISTED = 20;

function checkState({ task, testReport }: BundleFacts, finding: Finding, waived: ReadonlySet<string>): CheckState {
  const { gate, check, required, outcome, status, reason, onBase } = finding;
  const attempt = status === 'skipped' ? null : outcome.attempt;
  const run = attempt?.run;
  // A value may be a secret, or a folder of one machine.
  const command = commandOf(gate.gate).replace(
    /\$\{(repo\.[\w.-]+)\}/g,
    (whole, name: string) => check.values[name] ?? whole,
  );
  return {
    ...{ check: check.key, repo: check.repo, command: command || null, required, status, reason },
    run: run?.id ?? null,
    origin: run?.origin ?? null,
    finished: attempt?.result.finished ?? null,
    seconds: attempt?.result.seconds ?? null,
    tail: outcome.state === 'failed' ? outcome.attempt.result.tail : null,
    flaky: outcome.state === 'passed' && required ? (outcome.flaky?.run.id ?? null) : null,
    stage: attempt?.result.stage ?? null,
    shared: run && run.task !== task ? { task: run.task, actor: run.actor, machine: run.machine } : null,
    on_base: onBase,
    report: attempt && checkTestsOf(finding, testReport),
    waived: waived.has(check.key),
  };
}

function gateStates(facts: BundleFacts, waived: ReadonlySet<string>): GateState[] {
  const { policy, findings } = facts;
  const keyOf = ({ id, pack }: { id: string; pack: string }): string => `${id}\0${pack}`;
  const gates = new Map([...policy.gates, ...findings.map(({ gate }) => gate)].map((gate) => [keyOf(gate), gate]));
  return [...gates].map(([key, gate]) => {
    const checks = findings
      .filter((finding) => keyOf(finding.gate) === key)
      .map((finding) => checkState(facts, finding, waived));
    const status = CHECK_STATES.find((candidate) => checks.some((check) => check.status === candidate)) ?? 'skipped';
    const reason = checks.length > 0 ? (checks.find((check) => check.status === status)?.reason ?? null) : gate.reason;
    const { id, title, pack, from_level, source } = gate;
    return { id, title, status, reason, pack, from_level, source, checks };
  });
}

function rungOf(name: string, gates: readonly GateState[], isAbove: boolean): Rung {
  const has = (...statuses: GateState['status'][]): boolean => gates.some(({ status }) => statuses.includes(status));
  if (has('failed', 'blocked')) return { name, status: 'failed' };
  if (has('stale', 'missing')) return { name, status: 'incomplete' };
  if (has('passed')) return { name, status: 'passed' };
  return { name, status: isAbove ? 'above' : gates.length === 0 ? 'empty' : 'inapplicable' };
}

export function verificationOf(facts: BundleFacts, waived: ReadonlySet<string>): Bundle['verification'] {
  const {
    policy: { ladder, levels },
    knowledge: { workspace },
    runs,
    last,
  } = facts;
  const gates = gateStates(facts, waived);
  const at = (rung: string): GateState[] => gates.filter(({ from_level }) => from_level === rung);
  const top = ladder.indexOf(levels.level);
  const rungs = ladder.map((name, height) => rungOf(name, at(name), height > top));
  const climbed = rungs.slice(0, top + 1);
  const stoppedAt = climbed.find(({ status }) => status === 'failed' || status === 'incomplete')?.name ?? null;
  // Nothing is credited above a rung where no gate passed.
  const firstHole = climbed.findIndex(({ status }) => status !== 'passed');
  const level = (firstHole < 0 ? climbed.at(-1) : climbed[firstHole - 1])?.name ?? null;
  const named = (status: Rung['status']): string[] =>
    climbed.filter((rung) => rung.status === status).map(({ name }) => name);
  const checks = gates.flatMap((gate) => gate.checks).filter(({ status }) => status !== 'skipped');
  const count = (status: CheckState['status']): number => checks.filter((check) => check.status === status).length;
  const counted = CHECK_STATES.filter(count).map((status) => `${count(status)} ${status}`);
  return {
    evidence: last ? exportFiles(workspace.stateDir, facts.task).record : null,
    level,
    configured_level: levels.level,
    stopped_at: stoppedAt,
    no_gates: ladder.filter((rung) => at(rung).length === 0),
    skipped_rungs: named('empty'),
    inapplicable_rungs: named('inapplicable').map((rung) => ({
      rung,
      gates: at(rung).map(({ id, reason }) => ({ id, reason })),
    })),
    scope: workspace.activeScope?.name ?? null,
    covered_repos: last ? unique(runs.flatMap(({ covered_repos }) => covered_repos)) : null,
    scope_repos: workspace.activeScope?.repos ?? null,
    registry_repos: [...workspace.repos.keys()],
    ladder,
    not_reached: ladder.slice(ladder.indexOf(stoppedAt ?? level ?? '') + 1),
    rungs,
    finished: last?.end?.finished ?? null,
    gates,
    summary: counted.join(', ') || 'no gate applies',
    required: checks.filter(({ required }) => required).length,
    passed: count('passed'),
    failed: unique(gates.filter(({ status }) => status === 'failed' || status === 'blocked').map(({ id }) => id)),
    runs: runs.slice(-RUNS_LISTED).reverse().map(viewRun),
  };
}

type Measurements = Bundle['measurements'];

/** The numbers of results that hold now; a stale one measured other code. Each trend ends at the task's own sample. */
export function measurementsOf(
  { knowledge: { workspace }, last, toggles, trends }: BundleFacts,
  findings: readonly Finding[],
): { measurements: Measurements; problems: Problem[] } {
  const read = findings.flatMap(({ outcome }) => {
    if (outcome.state !== 'passed' && outcome.state !== 'failed') return [];
    const { run, result } = outcome.attempt;
    return result.measured.map((measurement) => {
      const kept = measurement.value === null ? null : trends?.(run, measurement);
      const trend = kept?.trend.samples
        ? kept.trend
        : noTrend(measurement.value === null ? 'no value, so no trend' : 'not kept, so no trend');
      const taken = { ...measurement, gate_status: result.status, run: run.id, check: result.check, trend };
      return { taken, problems: kept?.problems ?? [] };
    });
  });
  const taken = read.map((each) => each.taken);
  const worse = taken.filter(({ trend }) => trend.judgement === 'worse');
  const { name, where, refusal } = last
    ? storeOfRun(workspace, last)
    : storeOf(workspace, toggles.find(STORE_TOGGLE, null));
  return {
    measurements: { store: name, where, refusal: refusal && formatProblem(refusal), taken, worse },
    problems: unique(read.flatMap(({ problems }) => problems)),
  };
}

export function trendCaveats({ taken }: Measurements): Caveat[] {
  return taken
    .filter(({ trend }) => trend.slide)
    .map(({ title, key, repo, trend, run, check }) => ({
      kind: 'trend',
      text: `${title} (${key}) is getting worse${repo === null ? '' : ` in ${repo}`}: ${trend.text}.`,
      link: { metric: key, run, check, repo: repo ?? undefined },
    }));
}

/** Whether a bundle has a run of its task, or a change for which another task's result counts. */
export const hasResults = ({ verification: { runs, gates }, change }: Bundle): boolean =>
  runs.length > 0 || (change.touched.length > 0 && gates.some(({ checks }) => checks.some(({ shared }) => shared)));

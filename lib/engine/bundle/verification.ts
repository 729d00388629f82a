import { exportFiles } from '@/lib/engine/evidence/files';
import { statusOf, viewRun } from '@/lib/engine/evidence/run-view';
import { obstacleTo } from '@/lib/engine/gates/readiness';
import { unique } from '@/lib/system/words';
import type { Facts } from './facts';
import type { Finding, Findings } from './findings';
import { type Bundle, CHECK_STATES, type CheckState, type GateState, type Rung } from './schema';

const RUNS_LISTED = 20;

export function stateOf(
  { check, required, standing }: Finding,
  { last, planner }: Facts,
): Pick<CheckState, 'status' | 'reason'> {
  if (standing.state === 'failed') return { status: 'failed', reason: standing.attempt.result.reason };
  if (!required) return { status: 'skipped', reason: check.reason };
  if (standing.state === 'passed') return { status: 'passed', reason: null };
  if (check.status === 'blocked') return { status: 'blocked', reason: check.reason };
  if (standing.state === 'stale') return { status: 'stale', reason: standing.why };
  const tried = standing.attempt;
  if (tried?.result.status === 'blocked' && tried.result.definition === check.definition) {
    const isCleared = tried.run.origin === 'local' && obstacleTo(check, planner.sites) === null;
    if (isCleared) return { status: 'missing', reason: 'it could not run last time' };
    return { status: 'blocked', reason: tried.result.reason };
  }
  const isUnderWay = last && statusOf(last) === 'running';
  return {
    status: 'missing',
    reason: isUnderWay ? 'a run is under way' : tried ? 'its last run did not finish' : 'it has not run',
  };
}

function checkState(finding: Finding, facts: Facts, waived: ReadonlySet<string>): CheckState {
  const { check, required, standing } = finding;
  const state = stateOf(finding, facts);
  const attempt = state.status === 'skipped' ? null : standing.attempt;
  return {
    check: check.key,
    repo: check.repo,
    required,
    ...state,
    run: attempt?.run.id ?? null,
    origin: attempt?.run.origin ?? null,
    finished: attempt?.result.finished ?? null,
    seconds: attempt?.result.seconds ?? null,
    tail: standing.state === 'failed' ? standing.attempt.result.tail : null,
    flaky: standing.state === 'passed' && required ? (standing.flaky?.run.id ?? null) : null,
    waived: waived.has(`${state.status}:${check.key}`),
  };
}

function gateStates({ plans, findings }: Findings, facts: Facts, waived: ReadonlySet<string>): GateState[] {
  const keyOf = ({ id, pack }: { id: string; pack: string }): string => `${id}\0${pack}`;
  const gates = new Map([...findings.map(({ gate }) => gate), ...plans].map((gate) => [keyOf(gate), gate]));
  return unique([...plans, ...findings.map(({ gate }) => gate)].map(keyOf)).flatMap((key) => {
    const gate = gates.get(key);
    if (!gate) return [];
    const checks = findings
      .filter((finding) => keyOf(finding.gate) === key)
      .map((finding) => checkState(finding, facts, waived));
    const status = CHECK_STATES.find((candidate) => checks.some((check) => check.status === candidate)) ?? 'skipped';
    const reason = checks.length > 0 ? (checks.find((check) => check.status === status)?.reason ?? null) : gate.reason;
    return [
      {
        id: gate.id,
        title: gate.title,
        status,
        reason,
        pack: gate.pack,
        from_level: gate.from_level,
        source: gate.source,
        checks,
      },
    ];
  });
}

function rungOf(name: string, gates: readonly GateState[], isAbove: boolean): Rung {
  const has = (...statuses: GateState['status'][]): boolean => gates.some(({ status }) => statuses.includes(status));
  if (has('failed', 'blocked')) return { name, status: 'failed' };
  if (has('stale', 'missing')) return { name, status: 'incomplete' };
  if (has('passed')) return { name, status: 'passed' };
  return { name, status: isAbove ? 'above' : gates.length === 0 ? 'empty' : 'inapplicable' };
}

export function verificationOf(facts: Facts, found: Findings, waived: ReadonlySet<string>): Bundle['verification'] {
  const {
    planner: { ladder },
    knowledge: { workspace },
    levels,
    runs,
    last,
  } = facts;
  const gates = gateStates(found, facts, waived);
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

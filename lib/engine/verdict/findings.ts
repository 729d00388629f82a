import type { Entry } from '@/lib/engine/policy/required';
import type { Policy, Requirement } from '@/lib/engine/policy/requirement';
import type { Results, Standing } from './results';
import type { CheckStatus } from './schema';

/** One check, and what the task's runs say about it. */
export interface Finding extends Requirement {
  standing: Standing;
  status: CheckStatus;
  reason: string | null;
}

/** What only a clock or a disk can tell about the runs. */
export interface RunState {
  isUnderWay: boolean;
  /** Whether what kept a check from running on this machine is gone. */
  canRunNow(check: Requirement['check']): boolean;
}

const NOT_WEIGHED = {
  required: false,
  contested: false,
  outdated: false,
  ownDefinition: null,
  leftOut: null,
  underFloor: false,
};

/**
 * The policy says what is required; runs only supply results. Besides the required checks this finds every failure
 * that still stands, at any rung and in any repository. `failed` has today's definition of each check that ever failed.
 */
export function findingsOf(
  policy: Policy,
  failed: readonly Entry[],
  results: Results,
  reached: readonly string[],
  runs: RunState,
): Finding[] {
  const removed = new Set(
    policy.edits.filter(({ acceptance }) => acceptance).flatMap(({ edits }) => edits.map(({ subject }) => subject)),
  );
  const standingOf = ({ check, required }: Requirement, covering: readonly string[]): Standing =>
    !required && removed.has(check.key) ? { state: 'missing', attempt: null } : results.standingOf(check, covering);
  const weighed = afterOutputs(policy.checks.map((each) => ({ ...each, standing: standingOf(each, reached) })));
  const failing = new Set(weighed.filter(({ standing }) => standing.state === 'failed').map(({ check }) => check.key));
  const seen = new Set(weighed.map(({ check }) => `${check.key} ${check.definition}`));
  const elsewhere = failed.flatMap((entry) => {
    const { key, definition, status, repo } = entry.check;
    if (failing.has(key) || seen.has(`${key} ${definition}`)) return [];
    const found = { ...entry, ...NOT_WEIGHED };
    const standing = standingOf(found, []);
    if (standing.state === 'failed') failing.add(key);
    // A scope's gate that has failed stays required until it has passed, whichever scope the task runs in next.
    const { run, result } = standing.attempt ?? {};
    const required =
      standing.state === 'stale' &&
      result?.status === 'failed' &&
      Boolean(run?.scope && run.required?.[key]) &&
      status !== 'skipped' &&
      (repo === null || reached.includes(repo)) &&
      !policy.checks.some(({ check }) => check.key === key);
    return standing.state === 'failed' || required ? [{ ...found, standing, required }] : [];
  });
  return [...weighed, ...elsewhere].map((each) => ({ ...each, ...stateOf(each, runs) }));
}

type Weighed = Requirement & { standing: Standing };

/** A pass from before an earlier gate had written its outputs for this content has tested older ones. */
function afterOutputs(checks: readonly Weighed[]): Weighed[] {
  const writers = new Map<string | null, { gate: string; seq: number }[]>();
  return checks.map((each) => {
    const { gate, check, standing } = each;
    if (standing.state !== 'passed') return each;
    const earlier = writers.get(check.repo) ?? [];
    const { outputs, standalone } = gate.gate.entry;
    if (outputs) writers.set(check.repo, [...earlier, { gate: gate.id, seq: standing.first.result.seq }]);
    const late = !standalone && earlier.find(({ seq }) => seq > standing.attempt.result.seq);
    if (!late) return each;
    const why = `it ran before ${late.gate} had written its outputs for this code`;
    return { ...each, standing: { state: 'stale', attempt: standing.attempt, why, isBaseOnly: false } };
  });
}

function stateOf(
  { check, required, standing, contested, outdated, ownDefinition, leftOut }: Weighed,
  runs: RunState,
): Pick<Finding, 'status' | 'reason'> {
  if (standing.state === 'failed') return { status: 'failed', reason: standing.attempt.result.reason };
  if (!required) return { status: 'skipped', reason: check.reason };
  if (standing.state === 'passed') return { status: 'passed', reason: null };
  if (contested) return { status: 'blocked', reason: 'an edit of the collection takes it away or redefines it' };
  const tried = standing.attempt;
  // A team server lacks the hosts and the folders that a machine file gives.
  if (check.status === 'blocked' && !(tried?.result.logged && tried.result.definition === check.definition))
    return { status: 'blocked', reason: check.reason };
  const status = standing.state === 'stale' ? 'stale' : 'missing';
  if (outdated) {
    const isOlder = tried !== null && tried.result.definition === ownDefinition;
    return {
      status,
      reason: `the team has ${isOlder ? 'changed' : 'asked for'} it in the collection, which is behind here`,
    };
  }
  if (leftOut && (!tried || tried.result.definition !== check.definition))
    return {
      status,
      reason: `${leftOut.isForTask ? "a lead's choice for this task" : 'the team'} requires it, but ${leftOut.why}`,
    };
  if (standing.state === 'stale') return { status, reason: standing.why };
  if (tried?.result.status === 'blocked' && tried.result.definition === check.definition) {
    if (tried.run.origin === 'local' && runs.canRunNow(check)) return { status, reason: 'it could not run last time' };
    return { status: 'blocked', reason: tried.result.reason };
  }
  return {
    status,
    reason: runs.isUnderWay ? 'a run is under way' : tried ? 'its last run did not finish' : 'it has not run',
  };
}

/** "unit in ledger" */
export const nameOf = ({ gate, check }: Entry): string =>
  check.repo === null ? gate.id : `${gate.id} in ${check.repo}`;

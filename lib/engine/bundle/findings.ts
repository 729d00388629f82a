import type { Standing } from '@/lib/engine/evidence/standing';
import { unitsOf } from '@/lib/engine/evidence/standing';
import { type GatePlan, Planner } from '@/lib/engine/gates/plan';
import type { Check } from '@/lib/engine/gates/plan-schema';
import { Toggles } from '@/lib/engine/toggles/resolve';
import type { Facts } from './facts';

/** One check, and what the task's runs say about it. */
export interface Finding {
  gate: GatePlan;
  check: Check;
  required: boolean;
  standing: Standing;
}

export interface Findings {
  plans: GatePlan[];
  findings: Finding[];
}

/**
 * The bundle derives what is required; runs only supply results.
 * Besides the required checks this finds every failure that still stands, at any rung and in any repository.
 */
export function findingsOf(facts: Facts, leaveOutGate?: string): Findings {
  const { planner, reach, levels, evidence } = facts;
  const plans = planner.plan(reach.reached, levels).filter(({ id }) => id !== leaveOutGate);
  const planned = plans.flatMap((gate) =>
    gate.checks.map((check) => ({
      gate,
      check,
      required: check.status !== 'skipped',
      standing: evidence.standingOf(check, reach.reached),
    })),
  );
  const failing = new Set(planned.filter(({ standing }) => standing.state === 'failed').map(({ check }) => check.key));
  const seen = new Set(planned.map(({ check }) => `${check.key} ${check.definition}`));
  const elsewhere = checksThatFailed(facts).flatMap(({ gate, check }): Finding[] => {
    if (gate.id === leaveOutGate || failing.has(check.key) || seen.has(`${check.key} ${check.definition}`)) return [];
    const standing = evidence.standingOf(check, []);
    if (standing.state !== 'failed') return [];
    failing.add(check.key);
    return [{ gate, check, required: false, standing }];
  });
  return { plans, findings: [...planned, ...elsewhere] };
}

/** Today's definition of each check that ever failed, under the scope that it ran in: a scope brings its own gates. */
function checksThatFailed({
  knowledge,
  planner,
  toggles,
  levels,
  evidence,
}: Facts): { gate: GatePlan; check: Check }[] {
  const failures = evidence.failures();
  const keys = new Set(failures.map(({ result }) => result.check));
  const repos = [...new Set(failures.flatMap(unitsOf))].filter((repo) => knowledge.graph.has(repo));
  const scopes = new Set(
    failures.map(({ run }) => (run.scope && knowledge.workspace.scopes.has(run.scope) ? run.scope : null)),
  );
  return [...scopes].flatMap((scope) => {
    const scoped = knowledge.underScope(scope);
    const under =
      scoped === knowledge ? planner : new Planner(scoped, new Toggles(scoped, toggles.standpoint), planner.sites);
    return under
      .plan(repos, levels)
      .flatMap((gate) => gate.checks.filter(({ key }) => keys.has(key)).map((check) => ({ gate, check })));
  });
}

/** "unit in ledger" */
export const nameOf = ({ gate, check }: Pick<Finding, 'gate' | 'check'>): string =>
  check.repo === null ? gate.id : `${gate.id} in ${check.repo}`;

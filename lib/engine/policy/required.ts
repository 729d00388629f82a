import { type GatePlan, type PlannedCheck, Planner, withChecks } from '@/lib/engine/gates/plan';
import type { Levels } from '@/lib/engine/gates/plan-schema';
import type { Knowledge } from '@/lib/engine/knowledge';
import { ASK, ladderOf } from '@/lib/engine/packs/toggles';
import type { ToggleContext, Toggles } from '@/lib/engine/toggles/resolve';
import type { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { digest } from '@/lib/system/names';
import { PolicyToggles } from './toggles';

export interface Entry {
  gate: GatePlan;
  check: PlannedCheck;
}

/** For whom the policy is read, and over which units. */
export interface Subject {
  toggleContext: ToggleContext;
  locator: UnitLocator;
  /** In order. */
  reached: readonly string[];
  /** Those whose own files the task changed. */
  changed: ReadonlySet<string>;
  /** The levels that the task has run at. They stand where the team leaves the level open. */
  levels: Levels | undefined;
}

/** What one version of the collection requires. */
export interface Required {
  toggles: PolicyToggles;
  levels: Levels;
  plans: GatePlan[];
  checks: Map<string, Entry>;
  /** The keys of the checks that only a lead's choice for the task requires. */
  forTask: ReadonlySet<string>;
}

export const NOT_REQUIRED = 'none';

export const entriesOf = (plans: readonly GatePlan[]): Map<string, Entry> =>
  new Map(plans.flatMap((gate) => gate.checks.map((check) => [check.key, { gate, check }] as const)));

export const applies = (entry: Entry | undefined): entry is Entry =>
  entry !== undefined && entry.check.status !== 'skipped';

/** A digest of what a check demands. A title or a measure is no part of it. */
export const demandOf = (entry: Entry | undefined): string =>
  applies(entry)
    ? digest(entry.check.declaration + JSON.stringify(Object.entries(entry.check.scripts).sort()))
    : NOT_REQUIRED;

/** The team's floor for a repository. Undefined where it names no rung. */
export function floorAt(toggles: Toggles, repo: string | null): string | undefined {
  const value = toggles.catalog.toggles.has('min_gate_level') ? toggles.find('min_gate_level', repo)?.value : undefined;
  return ladderOf(toggles.catalog).find((rung) => rung === value);
}

export function highest(ladder: readonly string[], rungs: readonly (string | undefined)[]): string | undefined {
  return ladder.findLast((rung) => rungs.includes(rung));
}

export function requiredBy(
  knowledge: Knowledge,
  { toggleContext, locator, reached, changed, levels: ran }: Subject,
): Required {
  const toggles = new PolicyToggles(knowledge, toggleContext, reached);
  const planner = new Planner(knowledge, toggles, locator);
  const { ladder } = planner;
  const levelOf = (repo: string | null): string => {
    const isOpen = toggles.standing('gate_level', repo)?.value === ASK;
    const answer = isOpen && ran && ((repo !== null && ran.repo_levels?.[repo]) || ran.level);
    const level = ladder.find((rung) => rung === (answer || toggles.find('gate_level', repo)?.value));
    // While the level is no rung the bundle is blocked, and the top one stands in.
    return (level && highest(ladder, [level, floorAt(toggles, repo)])) ?? ladder.at(-1) ?? '';
  };
  const known = reached.filter((repo) => knowledge.graph.has(repo));
  const levelsBy = (rungOf: typeof levelOf): Levels => {
    const repo_levels = Object.fromEntries(known.map((repo) => [repo, rungOf(repo)]));
    return { level: highest(ladder, Object.values(repo_levels)) ?? rungOf(null), repo_levels };
  };
  const team = planner.plan(known, levelsBy(levelOf), changed);
  const levels = levelsBy((repo) => highest(ladder, [levelOf(repo), toggles.byLead('gate_level')?.value]) ?? '');
  const asTeam = entriesOf(team);
  if (!toggleContext.leadChoices?.length) return { toggles, levels, plans: team, checks: asTeam, forTask: new Set() };

  // A lead's choice adds checks. Those that the team requires stay as the team defines them.
  const asLead = new Planner(knowledge, new PolicyToggles(knowledge, toggleContext, reached, true), locator);
  const merge = (check: PlannedCheck): PlannedCheck => {
    const other = asTeam.get(check.key)?.check;
    const holds = other && (other.status !== 'skipped' || (check.status === 'skipped' && other.cause !== 'level'));
    return holds ? other : check;
  };
  const plans = asLead.plan(known, levels, changed).map((plan) => withChecks(plan, plan.checks.map(merge)));
  const checks = entriesOf(plans);
  const forTask = new Set([...checks.keys()].filter((key) => applies(checks.get(key)) && !applies(asTeam.get(key))));
  return { toggles, levels, plans, checks, forTask };
}

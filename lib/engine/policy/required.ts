import { type GatePlan, type PlannedCheck, Planner, withChecks } from '@/lib/engine/gates/plan';
import type { Levels } from '@/lib/engine/gates/plan-schema';
import type { Knowledge } from '@/lib/engine/knowledge';
import { ASK, ladderOf } from '@/lib/engine/packs/toggles';
import {
  isChosen,
  isSecretSetting,
  type Setting,
  TEAM,
  type ToggleContext,
  Toggles,
} from '@/lib/engine/toggles/resolve';
import { canonical, valueProblem } from '@/lib/engine/toggles/values';
import type { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { digest } from '@/lib/system/names';

export interface GateCheck {
  gate: GatePlan;
  check: PlannedCheck;
}

/** For whom the policy is read, and over which units. */
export interface PolicyTarget {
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
export interface RequiredChecks {
  toggles: PolicyToggles;
  levels: Levels;
  plans: GatePlan[];
  checks: Map<string, GateCheck>;
  /** The keys of the checks that only a lead's choice for the task requires. */
  forTask: ReadonlySet<string>;
}

export const NOT_REQUIRED = 'none';

export const checksByKey = (plans: readonly GatePlan[]): Map<string, GateCheck> =>
  new Map(plans.flatMap((gate) => gate.checks.map((check) => [check.key, { gate, check }] as const)));

export const applies = (entry: GateCheck | undefined): entry is GateCheck =>
  entry !== undefined && entry.check.status !== 'skipped';

export const refusesReuse = ({ gate }: GateCheck): boolean => gate.gate.entry.reuse === false;

/** A digest of what a check demands. A title or a measure is no part of it. */
export const demandOf = (entry: GateCheck | undefined): string =>
  applies(entry)
    ? digest(
        entry.check.declaration +
          JSON.stringify(Object.entries(entry.check.scripts).sort()) +
          (refusesReuse(entry) ? 'no reuse' : ''),
      )
    : NOT_REQUIRED;

/** The team's floor for a repository. Undefined where it names no rung. */
export function floorAt(toggles: Toggles, repo: string | null): string | undefined {
  const value = toggles.catalog.toggles.has('min_gate_level') ? toggles.find('min_gate_level', repo)?.value : undefined;
  return ladderOf(toggles.catalog).find((rung) => rung === value);
}

export function highestRung(ladder: readonly string[], rungs: readonly (string | undefined)[]): string | undefined {
  return ladder.findLast((rung) => rungs.includes(rung));
}

export function requiredBy(
  knowledge: Knowledge,
  { toggleContext, locator, reached, changed, levels: ran }: PolicyTarget,
): RequiredChecks {
  const toggles = new PolicyToggles(knowledge, toggleContext, reached);
  const planner = new Planner(knowledge, toggles, locator);
  const { ladder } = planner;
  const levelOf = (repo: string | null): string => {
    const isOpen = toggles.findWithoutTask('gate_level', repo)?.value === ASK;
    const answer = isOpen && ran && ((repo !== null && ran.repo_levels?.[repo]) || ran.level);
    const level = ladder.find((rung) => rung === (answer || toggles.find('gate_level', repo)?.value));
    // While the level is no rung the bundle is blocked, and the top one stands in.
    return (level && highestRung(ladder, [level, floorAt(toggles, repo)])) ?? ladder.at(-1) ?? '';
  };
  const known = reached.filter((repo) => knowledge.graph.has(repo));
  const levelsBy = (rungOf: typeof levelOf): Levels => {
    const repo_levels = Object.fromEntries(known.map((repo) => [repo, rungOf(repo)]));
    return { level: highestRung(ladder, Object.values(repo_levels)) ?? rungOf(null), repo_levels };
  };
  const team = planner.plan(known, levelsBy(levelOf), changed);
  const levels = levelsBy((repo) => highestRung(ladder, [levelOf(repo), toggles.byLead('gate_level')?.value]) ?? '');
  const asTeam = checksByKey(team);
  if (!toggleContext.leadChoices?.length) return { toggles, levels, plans: team, checks: asTeam, forTask: new Set() };

  // A lead's choice adds checks. Those that the team requires stay as the team defines them.
  const asLead = new Planner(knowledge, new PolicyToggles(knowledge, toggleContext, reached, true), locator);
  const merge = (check: PlannedCheck): PlannedCheck => {
    const other = asTeam.get(check.key)?.check;
    const holds = other && (other.status !== 'skipped' || (check.status === 'skipped' && other.cause !== 'level'));
    return holds ? other : check;
  };
  const plans = asLead.plan(known, levels, changed).map((plan) => withChecks(plan, plan.checks.map(merge)));
  const checks = checksByKey(plans);
  const forTask = new Set([...checks.keys()].filter((key) => applies(checks.get(key)) && !applies(asTeam.get(key))));
  return { toggles, levels, plans, checks, forTask };
}

/** What the team chose, else this machine's standing choice, else the default. */
class TeamOrMachineToggles {
  private readonly team: Toggles;
  private readonly machine: Toggles;

  constructor(knowledge: Knowledge, { recorded, fromServer }: ToggleContext) {
    this.team = new Toggles(knowledge, TEAM);
    this.machine = new Toggles(knowledge, { tasks: [], vars: {}, recorded, fromServer });
  }

  find(id: string, repo: string | null): Setting | null {
    if (!this.team.catalog.toggles.has(id)) return null;
    const setting = this.team.find(id, repo);
    const profile = setting?.layer === 'profile' ? this.team.find('profile', null) : null;
    return setting && (isChosen(setting) || (profile && isChosen(profile))) ? setting : this.machine.find(id, repo);
  }
}

/**
 * Toggles as the team's policy has them. What that leaves open is decided by a lead's choice for the task, else by the
 * task, a session or a variable. A scope decides only for its own repositories.
 */
export class PolicyToggles extends Toggles {
  private readonly own: Toggles;
  private readonly scoped: TeamOrMachineToggles;
  private unscoped: TeamOrMachineToggles | undefined;
  private readonly scope: ReadonlySet<string> | null;
  private readonly isAllInScope: boolean;

  /** With `leadFirst`, a lead's choice also replaces the team's. */
  constructor(
    knowledge: Knowledge,
    toggleContext: ToggleContext,
    reached: readonly string[],
    private readonly leadFirst = false,
  ) {
    super(knowledge, toggleContext);
    this.own = new Toggles(knowledge, toggleContext);
    this.scoped = new TeamOrMachineToggles(knowledge, toggleContext);
    const scope = knowledge.workspace.activeScope;
    this.scope = scope && new Set(scope.repos);
    this.isAllInScope = reached.every((repo) => this.scope?.has(repo) ?? true);
  }

  override find(id: string, repo: string | null): Setting | null {
    const [own, toggle] = [this.own.find(id, repo), this.catalog.toggles.get(id)];
    // Hosts and secrets belong to the machine that runs the gate.
    if (id === 'target' || (own && toggle && isSecretSetting(toggle, own))) return own;
    const [teamSetting, chosen] = [this.findWithoutTask(id, repo), this.byLead(id)];
    return teamSetting && teamSetting.value !== ASK && !(chosen && this.leadFirst) ? teamSetting : (chosen ?? own);
  }

  /** What a lead chose for the task, itself or through a profile. */
  byLead(id: string): Setting | null {
    const { leadChoices = [] } = this.toggleContext;
    const toggle = this.catalog.toggles.get(id);
    const [direct, profile] = [id, 'profile'].map((wanted) => leadChoices.find((each) => each.id === wanted));
    const value = direct?.value ?? (profile && this.catalog.profiles.get(profile.value)?.values[id]);
    if (!toggle || toggle.team_only || value === undefined || value === ASK) return null;
    // The collection may have changed since, and the task must still be able to answer.
    if (valueProblem(toggle, canonical(toggle, value), this.catalog, this.workspace)) return null;
    const reason = (direct ?? profile)?.reason ?? null;
    return { value: canonical(toggle, value), layer: 'task', source: 'task', team: false, reason, at: null };
  }

  /** Without regard to the task: `ask` where its answer decides. */
  findWithoutTask(id: string, repo: string | null): Setting | null {
    if (repo === null ? this.isAllInScope : (this.scope?.has(repo) ?? true)) return this.scoped.find(id, repo);
    this.unscoped ??= new TeamOrMachineToggles(this.knowledge.underScope(null), this.toggleContext);
    return this.unscoped.find(id, repo) ?? this.scoped.find(id, repo);
  }
}

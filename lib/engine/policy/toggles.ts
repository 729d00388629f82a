import type { Knowledge } from '@/lib/engine/knowledge';
import { ASK } from '@/lib/engine/packs/toggles';
import {
  isChosen,
  isSecretSetting,
  type Setting,
  TEAM,
  type ToggleContext,
  Toggles,
} from '@/lib/engine/toggles/resolve';
import { canonical, valueProblem } from '@/lib/engine/toggles/values';

/** What the team chose, else this machine's standing choice, else the default. */
class StandingToggles {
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
  private readonly scoped: StandingToggles;
  private unscoped: StandingToggles | undefined;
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
    this.scoped = new StandingToggles(knowledge, toggleContext);
    const scope = knowledge.workspace.activeScope;
    this.scope = scope && new Set(scope.repos);
    this.isAllInScope = reached.every((repo) => this.scope?.has(repo) ?? true);
  }

  override find(id: string, repo: string | null): Setting | null {
    const [own, toggle] = [this.own.find(id, repo), this.catalog.toggles.get(id)];
    // Hosts and secrets belong to the machine that runs the gate.
    if (id === 'target' || (own && toggle && isSecretSetting(toggle, own))) return own;
    const [standing, chosen] = [this.standing(id, repo), this.byLead(id)];
    return standing && standing.value !== ASK && !(chosen && this.leadFirst) ? standing : (chosen ?? own);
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
  standing(id: string, repo: string | null): Setting | null {
    if (repo === null ? this.isAllInScope : (this.scope?.has(repo) ?? true)) return this.scoped.find(id, repo);
    this.unscoped ??= new StandingToggles(this.knowledge.underScope(null), this.toggleContext);
    return this.unscoped.find(id, repo) ?? this.scoped.find(id, repo);
  }
}

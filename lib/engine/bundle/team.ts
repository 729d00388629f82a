import { levelAt } from '@/lib/engine/gates/levels';
import { ASK } from '@/lib/engine/toggles/catalog';
import { isChosen, type Setting, Toggles } from '@/lib/engine/toggles/resolve';
import { NO_RUNG } from '@/lib/engine/toggles/values';
import type { Problem } from '@/lib/system/problems';
import type { Facts } from './facts';
import type { Verdict } from './schema';

export interface Shortfall {
  /** The task's level where it falls short. */
  level: string;
  wanted: Setting;
}

const EVIDENCE_FROM = 'evidence_from';

/** Whether a result about these units counts only from CI. The toggle takes the team's choices alone. */
export const wantsCi = (toggles: Toggles, units: readonly string[]): boolean =>
  units.some((unit) => toggles.find(EVIDENCE_FROM, unit)?.value === 'ci');

/** What the team expects of any task, against which one task's shortcuts show. */
export class TeamStandard {
  private readonly team: Toggles;
  private readonly standing: Toggles;

  constructor(private readonly facts: Facts) {
    this.team = facts.toggles.asTeam();
    this.standing = new Toggles(facts.knowledge, { tasks: [], vars: {} });
  }

  /** The team's files where they decide a toggle. Else this machine's, which is all that a person working alone has. */
  togglesFor(id: string, repo: string | null): Toggles {
    const setting = this.team.find(id, repo);
    return setting && (isChosen(setting) || setting.layer === 'profile') ? this.team : this.standing;
  }

  lowered(): Verdict['lowered'] {
    const shortfall = this.shortfall((repo) => this.togglesFor('gate_level', repo).find('gate_level', repo));
    if (!shortfall) return null;
    const { level, wanted } = shortfall;
    const reason = this.reasonForLevel(level);
    const text = `The level is ${level}, below the team's ${wanted.value}. ${reason ? `Reason: ${reason}` : 'No reason was given.'}`;
    return { level, team_level: wanted.value, reason, text };
  }

  belowMinimum(): Shortfall | null {
    return this.shortfall((repo) => this.minimumAt(repo));
  }

  /** A floor that names no rung must not read as no floor. */
  minimumProblem(): Problem | null {
    const problems = this.places().map((repo) => {
      const setting = this.minimumAt(repo);
      if (setting?.value !== ASK) return setting && this.team.problemWith('min_gate_level', setting);
      return {
        message: 'min_gate_level is not decided.',
        next: `Set it to a rung, or to ${NO_RUNG}.`,
        source: setting.at ?? undefined,
      };
    });
    return problems.find(Boolean) ?? null;
  }

  /** A misspelt demand must not read as none. */
  evidenceProblem(): Problem | null {
    const problems = this.places().map((repo) => {
      const setting = this.team.find(EVIDENCE_FROM, repo);
      if (setting?.value !== ASK) return setting && this.team.problemWith(EVIDENCE_FROM, setting);
      return {
        message: `${EVIDENCE_FROM} is not decided.`,
        next: 'Set it to any, or to ci.',
        source: setting.at ?? undefined,
      };
    });
    return problems.find(Boolean) ?? null;
  }

  private minimumAt(repo: string | null): Setting | null {
    return this.team.catalog.toggles.has('min_gate_level') ? this.team.find('min_gate_level', repo) : null;
  }

  private places(): (string | null)[] {
    return this.facts.reach.reached.length > 0 ? this.facts.reach.reached : [null];
  }

  /** Of the repositories whose level is below what is wanted, the one that wants the highest rung. */
  private shortfall(wantedAt: (repo: string | null) => Setting | null): Shortfall | null {
    const {
      planner: { ladder },
      levels,
    } = this.facts;
    const height = (rung: string): number => ladder.indexOf(rung);
    const shortfalls = this.places().flatMap((repo) => {
      const [level, wanted] = [levelAt(levels, repo), wantedAt(repo)];
      return wanted && height(level) < height(wanted.value) ? [{ level, wanted }] : [];
    });
    return shortfalls.sort((a, b) => height(b.wanted.value) - height(a.wanted.value))[0] ?? null;
  }

  /** A reason lasts while the level does: from `--why` on any run since the level last changed, or from the toggle. */
  private reasonForLevel(level: string): string | null {
    const { runs, last, toggles } = this.facts;
    const atThisLevel = runs.slice(runs.findLastIndex((run) => run.level !== last?.level) + 1);
    const settings = this.places().map((repo) => toggles.find('gate_level', repo));
    return (
      atThisLevel.findLast(({ why }) => why)?.why ??
      settings.find((setting) => setting?.value === level)?.reason ??
      null
    );
  }
}

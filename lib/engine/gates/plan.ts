import { type CheckInputs, inputsOfCheck } from '@/lib/engine/change/gate-inputs';
import type { Graph } from '@/lib/engine/graph/graph';
import type { Knowledge } from '@/lib/engine/knowledge';
import { commandOf, covers, type Gate, packLabel, readGates, sourceOf } from '@/lib/engine/packs/gates';
import { ASK, ladderOf } from '@/lib/engine/packs/toggles';
import type { Toggles } from '@/lib/engine/toggles/resolve';
import { valueProblem } from '@/lib/engine/toggles/values';
import type { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { formatSource, type Source } from '@/lib/system/errors';
import { digest } from '@/lib/system/names';
import { suggestName } from '@/lib/system/nearest';
import { listOf } from '@/lib/system/words';
import type { Check, PlannedGate } from './plan-schema';
import { type Levels, levelAt } from './plan-schema';
import { collectionScripts, type ScriptDigests } from './script-digests';
import { isShareable } from './sharing';
import { type RenderedCommand, renderCommand } from './variables';

/** A check with all that planning knows of it. A run stores only the `Check`. */
export interface PlannedCheck extends Check, CheckInputs {
  /** A digest of all that decides what a pass means: its command, the values in it, and which files count. */
  declaration: string;
  values: Record<string, string>;
  scripts: ScriptDigests;
  /** As its gate declares them. */
  reports: string[] | undefined;
  /** Another task's result on the same inputs counts for it. */
  isShareable: boolean;
  /** How it would stand if its rung and its toggles let it run. */
  ifWanted: PlanStatus;
  /** The key at fault, when that is not its command. */
  at?: Source;
}

export type GatePlan = Omit<PlannedGate, 'checks'> & { gate: Gate; checks: PlannedCheck[] };
type PlanStatus = Pick<PlannedCheck, 'status' | 'cause' | 'reason' | 'next' | 'at'>;

const WILL_RUN: PlanStatus = { status: null, cause: null, reason: null, next: null };
export const skipped = (cause: Check['cause'], reason: string): PlanStatus => ({
  status: 'skipped',
  cause,
  reason,
  next: null,
});
const blocked = (reason: string, next: string): PlanStatus => ({ status: 'blocked', cause: 'fault', reason, next });

/** Plans every gate for a level, repositories and toggles. `gate list`, `gate run` and the bundle all ask it. */
export class Planner {
  readonly ladder: string[];
  private readonly gates: Gate[];

  constructor(
    readonly knowledge: Knowledge,
    readonly toggles: Toggles,
    readonly locator: UnitLocator,
  ) {
    this.ladder = ladderOf(toggles.catalog);
    this.gates = knowledge.part(readGates);
  }

  /** By rung, then in merge order. `repos` are in the order in which to run. A `changed` one is never left out as downstream. */
  plan(repos: readonly string[], levels: Levels, changed: ReadonlySet<string> = new Set()): GatePlan[] {
    const rungIndex = ({ from_level }: GatePlan): number =>
      this.ladder.includes(from_level) ? this.ladder.indexOf(from_level) : this.ladder.length;
    const plans = this.gates.map((gate) => this.planGate(gate, repos, levels, changed));
    return upstreamFirst(this.knowledge.graph, repos, plans).sort((a, b) => rungIndex(a) - rungIndex(b));
  }

  private planGate(gate: Gate, repos: readonly string[], levels: Levels, changed: ReadonlySet<string>): GatePlan {
    const { entry } = gate;
    const rung = entry.from_level ?? this.ladder[0] ?? '';
    const perRepo = Boolean(entry.per_repo?.trim());
    const bound = perRepo ? repos.filter((repo) => covers(gate, repo)) : [];
    const isLeftOut = (repo: string): boolean =>
      !entry.include_downstream && this.knowledge.graph.isDownstream(repo) && !changed.has(repo);
    const downstream = bound.filter(isLeftOut);
    const targets = perRepo ? bound.filter((repo) => !isLeftOut(repo)) : [null];
    const checks = targets.map((repo) => this.planCheck(gate, repo, rung, levelAt(levels, repo)));
    const emptyReason =
      downstream.length > 0
        ? 'it leaves out downstream repositories'
        : gate.bound?.length
          ? `it covers only ${listOf(gate.bound, 3)}`
          : 'it covers none of these repositories';
    const planned = { id: gate.id, title: entry.title ?? gate.id, pack: packLabel(gate), from_level: rung, gate };
    return withChecks(
      { ...planned, source: sourceOf(gate), per_repo: perRepo, downstream, reason: emptyReason },
      checks,
    );
  }

  private planCheck(gate: Gate, repo: string | null, rung: string, level: string): PlannedCheck {
    const { workspace } = this.knowledge;
    const dir = repo === null ? this.locator.root : this.locator.of(repo).dir;
    const bindings = { workspace, toggles: this.toggles, locator: this.locator, packDir: gate.home.dir };
    const rendered = renderCommand(commandOf(gate), { ...bindings, repo: repo === null ? null : { name: repo, dir } });
    const { values } = rendered;
    const { per_repo, outputs, inputs, measures, timeout, reuse, reports } = gate.entry;
    const scripts = this.knowledge.part(collectionScripts).of(gate, rendered.portable);
    // Where and when it applies is left out: switching a gate off must not retire its failure.
    const keys = [commandOf(gate), Boolean(per_repo?.trim()), values, outputs, inputs, timeout];
    const declaration = digest(JSON.stringify(reports ? [...keys, reports] : keys));
    const unshared = reuse === false ? ['no reuse'] : [];
    const definition = digest(JSON.stringify([declaration, Object.entries(scripts).sort(), measures, ...unshared]));
    const ifWanted = statusByCommand(gate, rendered);
    const planStatus = this.statusByLevel(gate, rung, level) ?? this.statusByWhen(gate, repo) ?? ifWanted;
    const owner = repo ?? (gate.bound && gate.origins.findLast(({ pack }) => pack.repo)?.pack.name);
    return {
      key: owner ? `${gate.id}@${owner}` : gate.id,
      repo,
      command: rendered.command || null,
      ...{ definition, declaration, values, scripts, reports, ifWanted, isShareable: isShareable(gate, rendered) },
      ...inputsOfCheck(this.knowledge, gate, repo),
      ...planStatus,
    };
  }

  private statusByLevel(gate: Gate, rung: string, level: string): PlanStatus | null {
    if (!this.ladder.includes(rung)) {
      const at = sourceOf(gate, 'from_level');
      const next = `Correct from_level at ${formatSource(at)}. ${suggestName(rung, this.ladder)}`;
      return { ...blocked(`its from_level "${rung}" is not a rung`, next), at };
    }
    const isAbove = this.ladder.indexOf(rung) > this.ladder.indexOf(level);
    return isAbove ? skipped('level', `its rung ${rung} is above the level ${level}`) : null;
  }

  /** A misspelt toggle or value blocks: read as "does not match", it would switch the gate off unseen. */
  private statusByWhen(gate: Gate, repo: string | null): PlanStatus | null {
    const { toggles } = this;
    const misspelt = (id: string, reason: string, next: string): PlanStatus => {
      const at = sourceOf(gate, 'when', id);
      return { ...blocked(reason, `Correct "when" at ${formatSource(at)}. ${next}`), at };
    };
    const lacking = (id: string, reason: string, next: string): PlanStatus => ({
      ...blocked(reason, next),
      at: sourceOf(gate, 'when', id),
    });
    const statuses = Object.entries(gate.entry.when ?? {}).flatMap(([id, wanted]): PlanStatus[] => {
      const toggle = toggles.catalog.toggles.get(id);
      if (!toggle)
        return [
          misspelt(id, `"when" names the unknown toggle "${id}"`, suggestName(id, toggles.catalog.toggles.keys())),
        ];
      if (toggles.matches(id, wanted, repo)) return [];
      const setting = toggles.find(id, repo);
      if (!setting) return [lacking(id, `${id} has no value`, `Run "deck toggle set ${id} VALUE".`)];
      const wrong = toggles.problemWith(id, setting);
      if (wrong)
        return [
          lacking(id, `${id} is "${setting.value}" (${setting.source}), which is not one of its values`, wrong.next),
        ];
      // The targets differ from machine to machine, so an unknown one is no typo.
      const typo = toggle.values_from
        ? null
        : wanted.map((value) => valueProblem(toggle, value, toggles.catalog, this.knowledge.workspace)).find(Boolean);
      if (typo)
        return [misspelt(id, `"when" waits for a value that ${id} cannot have`, `${typo.message} ${typo.next}`)];
      const needs = `it needs ${id} to be ${wanted.join(' or ')}`;
      if (setting.value === ASK) return [skipped('undecided', `${needs}, and that is not decided`)];
      return [
        skipped(
          'when',
          `${needs}, and it is ${setting.value} ${setting.layer === 'catalog' ? 'by default' : `(${setting.source})`}`,
        ),
      ];
    });
    const worst = (cause: Check['cause']): PlanStatus | undefined =>
      statuses.find((planStatus) => planStatus.cause === cause);
    return worst('fault') ?? worst('when') ?? worst('undecided') ?? null;
  }
}

/** The gates of repositories' own packs take one another's places, so that an upstream's come before its consumer's. */
function upstreamFirst(graph: Graph, repos: readonly string[], plans: readonly GatePlan[]): GatePlan[] {
  const depths = new Map<string, number>();
  for (const repo of repos.filter((name) => graph.has(name)))
    depths.set(repo, Math.max(-1, ...graph.impactedBy(repo).map((other) => depths.get(other) ?? -1)) + 1);
  const depthOf = ({ gate }: GatePlan): number | undefined => (gate.home.repo ? depths.get(gate.home.repo) : undefined);
  const own = plans.filter((plan) => depthOf(plan) !== undefined).sort((a, b) => (depthOf(a) ?? 0) - (depthOf(b) ?? 0));
  return plans.map((plan) => (depthOf(plan) === undefined ? plan : (own.shift() ?? plan)));
}

function statusByCommand(gate: Gate, { command, unresolved: [first] }: RenderedCommand): PlanStatus {
  const template = commandOf(gate);
  if (!template)
    return blocked('it has no command', `Give it "per_repo" or "once" at ${formatSource(sourceOf(gate))}.`);
  if (!first) return command.trim() ? WILL_RUN : skipped('no_command', 'its command is empty here');
  const reason = `${first.name} has no value`;
  return first.name === template ? skipped('no_command', reason) : blocked(reason, first.next);
}

/** A gate's status and reason follow from its checks. With none, the given reason stands. */
export function withChecks(gate: Omit<GatePlan, 'checks' | 'status'>, checks: PlannedCheck[]): GatePlan {
  if (checks.some(({ status }) => status === null)) return { ...gate, checks, status: null, reason: null };
  const reported = checks.find(({ status }) => status === 'blocked') ?? checks[0];
  return { ...gate, checks, status: reported?.status ?? 'skipped', reason: reported?.reason ?? gate.reason };
}

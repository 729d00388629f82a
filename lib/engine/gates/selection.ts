import * as z from 'zod';
import { danglingEdges, requireOrder } from '@/lib/engine/graph/edges';
import type { Graph } from '@/lib/engine/graph/graph';
import { orderUnits } from '@/lib/engine/graph/order';
import type { Knowledge } from '@/lib/engine/knowledge';
import { readGates, togglesOf } from '@/lib/engine/packs/gates';
import { ASK, ladderOf, requireToggle } from '@/lib/engine/packs/toggles';
import type { Toggles } from '@/lib/engine/toggles/resolve';
import { defaultRepos, requireDescriptor, requireRepo } from '@/lib/engine/workspace/workspace';
import type { Source } from '@/lib/system/errors';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { unknownName } from '@/lib/system/nearest';
import { maskText } from '@/lib/system/secrets';
import { unique } from '@/lib/system/words';
import type { Planner } from './plan';
import { type GatePlan, type PlannedCheck, skipped, withChecks } from './plan';
import type { Levels } from './plan-schema';
import { type Check, IN_OTHER_SHARD } from './plan-schema';

/** The repositories that gates cover, in order: the reach of the given ones and what is coupled to that, else the scope's or all. */
export function reposToCover({ workspace, graph }: Knowledge, start: readonly string[]): string[] {
  requireDescriptor(workspace);
  for (const name of start) requireRepo(workspace, name);
  const reach = graph.reach(start);
  const repos = start.length > 0 ? [...reach, ...graph.coupledTo(reach)] : defaultRepos(workspace);
  const [dangling] = danglingEdges(workspace, repos, 'impacts');
  if (dangling) throw new DeckError('invalid_file', dangling.message, dangling.next, dangling.source);
  requireOrder(workspace, orderUnits(graph, withUnitsBetween(graph, repos)));
  return orderUnits(graph, repos).order;
}

/** The given units, and those on a path from one of them to another. */
export function withUnitsBetween(graph: Graph, names: readonly string[]): string[] {
  const upstream = new Set(graph.upstream(names));
  return graph.reach(names).filter((name) => upstream.has(name));
}

/** The given level, else `gate_level` for each repository. `decided` holds levels that are decided already. */
export function chooseLevels(
  toggles: Toggles,
  repos: readonly string[],
  given?: string,
  decided: Record<string, string> = {},
): Levels {
  if (given !== undefined) return { level: requireRung(toggles, given), repo_levels: null };
  const levelOf = (repo: string | null): string => {
    const known = repo !== null && Object.hasOwn(decided, repo) && decided[repo];
    const { value, at } = known ? { value: known, at: null } : toggles.get('gate_level', repo);
    return requireRung(toggles, value, at ?? undefined);
  };
  const levels = repos.map((repo) => [repo, levelOf(repo)] as const);
  const highest = ladderOf(toggles.catalog).findLast((rung) => levels.some(([, level]) => level === rung));
  return { level: highest ?? levelOf(null), repo_levels: Object.fromEntries(levels) };
}

function requireRung(toggles: Toggles, level: string, source?: Source): string {
  const { catalog } = toggles;
  const ladder = ladderOf(catalog);
  if (ladder.includes(level)) return level;
  if (level !== ASK) throw unknownName('level', level, ladder, source);
  const { question, title } = requireToggle(catalog, 'gate_level');
  const next = `Answer with --level or "${toggles.commandToSet('gate_level', 'LEVEL')}". The levels: ${ladder.join(', ')}.`;
  throw new DeckError('refused', `The level is an open question: ${question?.text ?? title}`, next, source);
}

type Skip = ReturnType<typeof skipped>;

/** Skips the checks for which `leaveOut` gives a reason. */
export function narrowPlan(
  plans: readonly GatePlan[],
  leaveOut: (check: PlannedCheck, plan: GatePlan) => Skip | null,
): GatePlan[] {
  return plans.map((plan) =>
    withChecks(
      plan,
      plan.checks.map((check) => (check.status === 'skipped' ? check : { ...check, ...leaveOut(check, plan) })),
    ),
  );
}

/** For `--only`. */
export function onlyGates(plans: readonly GatePlan[], ids: readonly string[]): GatePlan[] {
  const known = unique(plans.map(({ id }) => id));
  for (const id of ids) if (!known.includes(id)) throw unknownName('gate', id, known);
  return narrowPlan(plans, (_, { id }) =>
    ids.includes(id) ? null : skipped('unselected', 'it was not chosen with --only'),
  );
}

interface Shard {
  /** From 1. */
  index: number;
  count: number;
}

const formatShard = ({ index, count }: Shard): string => `${index}/${count}`;

function parseShard(text: string): Shard {
  const [index = 0, count = 0] = /^\d+\/\d+$/.test(text) ? text.split('/').map(Number) : [];
  return { index, count };
}

export const shardInput = z
  .string()
  .trim()
  .refine((text) => {
    const { index, count } = parseShard(text);
    return index >= 1 && index <= count && count <= LIMITS.shards;
  }, `write it as I/N, such as 2/4, with I from 1 to N and N at most ${LIMITS.shards}`);

export const matrixSchema = z.object({ include: z.array(z.object({ shard: z.string(), checks: z.number() })) });

/**
 * Numbers the lanes: checks that must share a disk and keep their order. A lane follows from the descriptor and the
 * packs, never from which repositories a run covers, so jobs that see different checkouts still agree.
 */
function laneNumbering({ knowledge }: Planner, plans: readonly GatePlan[]): (check: Check, plan: GatePlan) => number {
  const units = new Map(knowledge.graph.names.map((name, index) => [name, index]));
  const common = units.size;
  const standalone = unique(knowledge.part(readGates).flatMap(({ id, entry }) => (entry.standalone ? [id] : [])));
  const usesTarget = ({ gate }: GatePlan): boolean => togglesOf(gate).includes('target');
  // Two jobs that deploy to one host would trip over each other, and a deployment needs its own build.
  const deployed = new Set(
    plans.filter(usesTarget).flatMap(({ checks }) => checks.filter(isWanted).map(({ repo }) => repo)),
  );
  return ({ repo }, plan) => {
    const own = repo === null ? common : (units.get(repo) ?? common);
    if (plan.gate.entry.standalone && !usesTarget(plan)) return own + standalone.indexOf(plan.id) + 1;
    return deployed.has(repo) ? common : own;
  };
}

const isWanted = ({ status, cause }: Check): boolean =>
  status !== 'skipped' || cause === 'unselected' || cause === 'current';

/** For `--shard`. */
export function onlyShard(planner: Planner, plans: readonly GatePlan[], given: string): GatePlan[] {
  const [{ index, count }, laneOf] = [parseShard(given), laneNumbering(planner, plans)];
  return narrowPlan(plans, (check, plan) => {
    const owner = (laneOf(check, plan) % count) + 1;
    return owner === index ? null : skipped('unselected', IN_OTHER_SHARD + formatShard({ index: owner, count }));
  });
}

/** The shards that have work. GitHub refuses an empty matrix, so with no work one job stays, to say that nothing passed. */
export function shardMatrix(
  planner: Planner,
  plans: readonly GatePlan[],
  wanted?: number,
): z.infer<typeof matrixSchema> {
  const { graph } = planner.knowledge;
  const lanes = graph.names.length + 1 + plans.filter(({ gate }) => gate.entry.standalone).length;
  const [count, laneOf] = [wanted ?? Math.min(lanes, LIMITS.shards), laneNumbering(planner, plans)];
  const owners = plans.flatMap((plan) =>
    plan.checks.filter(({ status }) => status !== 'skipped').map((check) => (laneOf(check, plan) % count) + 1),
  );
  const indexes = owners.length > 0 ? unique(owners).sort((a, b) => a - b) : [1];
  return {
    include: indexes.map((index) => ({
      shard: formatShard({ index, count }),
      checks: owners.filter((owner) => owner === index).length,
    })),
  };
}

/** The plan as it may be shown and stored: a command can hold a secret that came in through a toggle. */
export function maskPlan(plans: readonly GatePlan[], secrets: readonly string[]): GatePlan[] {
  const mask = (text: string | null): string | null => text && maskText(text, secrets);
  return plans.map((plan) => ({
    ...plan,
    reason: mask(plan.reason),
    checks: plan.checks.map((check) => ({
      ...check,
      command: mask(check.command),
      reason: mask(check.reason),
      next: mask(check.next),
    })),
  }));
}

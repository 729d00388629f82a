import * as z from 'zod';
import { readGates, togglesOf } from '@/lib/engine/packs/gates';
import { LIMITS } from '@/lib/system/limits';
import { unique } from '@/lib/system/words';
import { type GatePlan, type Planner, skipped } from './plan';
import { type Check, IN_OTHER_SHARD } from './plan-schema';
import { narrowPlan } from './selection';

export interface Shard {
  /** From 1. */
  index: number;
  count: number;
}

const nameOf = ({ index, count }: Shard): string => `${index}/${count}`;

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
function lanesOf({ knowledge }: Planner, plans: readonly GatePlan[]): (check: Check, plan: GatePlan) => number {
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
  const [{ index, count }, laneOf] = [parseShard(given), lanesOf(planner, plans)];
  return narrowPlan(plans, (check, plan) => {
    const owner = (laneOf(check, plan) % count) + 1;
    return owner === index ? null : skipped('unselected', IN_OTHER_SHARD + nameOf({ index: owner, count }));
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
  const [count, laneOf] = [wanted ?? Math.min(lanes, LIMITS.shards), lanesOf(planner, plans)];
  const owners = plans.flatMap((plan) =>
    plan.checks.filter(({ status }) => status !== 'skipped').map((check) => (laneOf(check, plan) % count) + 1),
  );
  const indexes = owners.length > 0 ? unique(owners).sort((a, b) => a - b) : [1];
  return {
    include: indexes.map((index) => ({
      shard: nameOf({ index, count }),
      checks: owners.filter((owner) => owner === index).length,
    })),
  };
}

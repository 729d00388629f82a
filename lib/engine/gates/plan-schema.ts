import * as z from 'zod';
import { sourceSchema } from '@/lib/system/problems';

/** One gate in one repository, or a `once` gate: the unit of planning and of evidence. */
export const checkSchema = z.object({
  /** Such as `unit@ledger`. The same in every run. */
  key: z.string(),
  repo: z.string().nullable(),
  command: z.string().nullable(),
  /** A digest of the gate as declared, the values that it uses and the scripts of the collection that it may run. */
  definition: z.string(),
  /** Null when it would run. */
  status: z.enum(['skipped', 'blocked']).nullable(),
  cause: z.enum(['level', 'when', 'undecided', 'no_command', 'fault', 'unselected', 'current']).nullable(),
  reason: z.string().nullable(),
  /** What would unblock it. */
  next: z.string().nullable(),
  /** It is current by a run that is not the task's own. */
  shared: z.boolean().optional(),
});
export type Check = z.infer<typeof checkSchema>;

export const plannedGateSchema = z.object({
  id: z.string(),
  title: z.string(),
  pack: z.string(),
  from_level: z.string(),
  source: sourceSchema,
  per_repo: z.boolean(),
  /** Null when any of its checks would run. */
  status: z.enum(['skipped', 'blocked']).nullable(),
  reason: z.string().nullable(),
  checks: z.array(checkSchema),
  /** Downstream repositories that it leaves out. */
  downstream: z.array(z.string()),
});
export type PlannedGate = z.infer<typeof plannedGateSchema>;

export const IN_OTHER_SHARD = 'it belongs to shard ';

/** Whether a plan leaves work to other shards. One that then has none of its own has not failed. */
export const leavesToShards = (checks: readonly Pick<Check, 'reason'>[]): boolean =>
  checks.some(({ reason }) => reason?.startsWith(IN_OTHER_SHARD));

export interface Obstacle {
  reason: string;
  next: string;
}

export const levelsSchema = z.object({
  /** The highest level of any repository. `once` gates go by it. */
  level: z.string(),
  /** Each repository's own `gate_level`; null when one level was given for all. */
  repo_levels: z.record(z.string(), z.string()).nullable(),
});
export type Levels = z.infer<typeof levelsSchema>;

export function levelAt({ level, repo_levels }: Levels, repo: string | null): string {
  return (repo !== null && repo_levels && Object.hasOwn(repo_levels, repo) && repo_levels[repo]) || level;
}

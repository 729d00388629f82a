import * as z from 'zod';
import { groupBy, unique } from '@/lib/system/words';
import type { Graph } from './graph';

/** Which gates read what changed in one unit. */
export const readersSchema = z.object({
  /** A digest of the gates and edges by which that was judged. */
  rules: z.string(),
  /** A gate of the unit, or of one that it reaches, reads some of it. */
  is_read: z.boolean(),
  /** Some of it is the unit's own content. */
  own: z.boolean(),
  /** The other units with a gate whose `inputs` name some of it. */
  named_by: z.array(z.string()),
});
export type Readers = z.infer<typeof readersSchema>;

/** What the team's gates read, as far as that can be told without the files. */
export interface ReadingRules {
  digest: string;
  /** For each unit, the others with a gate whose `inputs` lie in it. */
  namedBy: ReadonlyMap<string, readonly string[]>;
  /** The units, those first that are surest to have a check at any level. */
  surestFirst: readonly string[];
}

export interface UnitChange {
  repo: string;
  clone: string;
  changed: string | null;
  readers?: Readers | undefined;
}

interface ReachStart {
  /** The units that count as changed. */
  changed: string[];
  /** Those of them whose change follows the edges. */
  spreading: string[];
  /** Units that are checked without what they impact: no gate reads their change, or theirs reads another's. */
  alone: string[];
}

/**
 * Where a reach starts. A change that was judged by other rules than the team's counts as read by all that might read
 * it, so neither an edit of the collection nor a clone that is behind can shrink the reach.
 */
export function startOfReach(
  graph: Graph,
  changes: readonly UnitChange[],
  rules: ReadingRules,
  named: readonly string[] = [],
): ReachStart {
  const isUnread = ({ changed, readers }: UnitChange): boolean =>
    readers?.rules === rules.digest && !readers.is_read && (changed === null || changed === 'ignored');
  const readers = changes.flatMap(({ repo, readers }) => [
    ...(readers?.named_by ?? []),
    ...(readers?.rules === rules.digest ? [] : (rules.namedBy.get(repo) ?? [])),
  ]);
  const kept = [...groupBy(changes, ({ clone, repo }) => clone || repo).values()].flatMap((units) => {
    const own = units.filter((change) => !isUnread(change) || change.readers?.own);
    if (own.length > 0) return own;
    // One unit stands for the checkout, so that its commits, its merge and the `once` gates are still looked at.
    const holder = [...named, ...rules.surestFirst].find((name) => units.some(({ repo }) => repo === name));
    return units.find(({ repo }) => repo === holder) ?? units;
  });
  const names = (units: readonly UnitChange[]): string[] => units.map(({ repo }) => repo);
  return {
    changed: names(kept),
    spreading: names(kept.filter((change) => !isUnread(change))),
    alone: unique([...names(kept.filter(isUnread)), ...readers]).filter((unit) => graph.has(unit)),
  };
}

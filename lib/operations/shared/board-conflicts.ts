import type { Db } from '@/db/open';
import { reportsOfTask } from '@/db/queries/bundles';
import { type CollideOn, Conflicts } from '@/lib/engine/board/conflicts';
import type { Task } from '@/lib/engine/board/task';
import { nestedUnits } from '@/lib/engine/change/gate-inputs';
import type { Knowledge } from '@/lib/engine/knowledge';
import { TEAM, Toggles } from '@/lib/engine/toggles/resolve';
import { cached } from '@/lib/system/cache';
import { collectProblem } from '@/lib/system/problems';

/** The rules that keep tasks apart, as the team chose them. */
export function boardConflicts(db: Db, knowledge: Knowledge, held: readonly Task[]): Conflicts {
  const { graph } = knowledge;
  const on = collideOn(knowledge);
  const nested = knowledge.part(nestedUnits);
  // A task that has gone on to adapt a consumer edits that too.
  const changed = (on === 'edits' ? held : []).map(({ id }): [string, string[]] => [
    id,
    [...reportsOfTask(db, id).values()].flatMap(({ repo, changed }) => (changed === 'own' ? repo : [])),
  ]);
  const key = [graph, on, JSON.stringify([[...nested], changed])];
  return cached('conflicts', key, () => new Conflicts(graph, { on, nested, changed: new Map(changed) }));
}

/** A choice that cannot be read is warned of, and the stricter rule holds. */
function collideOn(knowledge: Knowledge): CollideOn {
  const value = collectProblem(knowledge.warnings, () => {
    const toggles = new Toggles(knowledge, TEAM);
    const setting = toggles.get('collide_on', null);
    const problem = toggles.problemWith('collide_on', setting);
    if (problem) knowledge.warnings.push(problem);
    return setting.value;
  });
  return value === 'edits' ? 'edits' : 'reach';
}

import * as z from 'zod';
import { readGates, togglesOf } from '@/lib/engine/packs/gates';
import { requireToggle } from '@/lib/engine/packs/toggles';
import type { Place } from '@/lib/engine/toggles/choices';
import { requireAllowedAt } from '@/lib/engine/toggles/edits';
import { canonical, isFreeText, valueProblem } from '@/lib/engine/toggles/values';
import type { Context } from '@/lib/operations/context';
import { reasonInput } from '@/lib/operations/inputs';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { hasRole, requireRole } from './place';
import type { Viewpoint } from './viewpoint';

export const valueInput = z.string().min(1, 'a value cannot be empty');

export const changeInput = z.strictObject({
  id: z.string(),
  /** Null withdraws the value. */
  value: valueInput.nullable(),
  why: reasonInput.optional(),
  /** The entry's `revision` when the caller last looked. The write is refused if the entry has changed since. */
  seen: z.string().optional(),
});
export type Change = z.output<typeof changeInput>;

export type At = Viewpoint & { place: Place };

/** The change in the toggle's own spelling, or a refusal. */
export function allowedChange(context: Context, { knowledge, toggles, place }: At, change: Change): Change {
  const toggle = requireToggle(toggles.catalog, change.id);
  if (change.value === null) return { ...change, why: undefined };
  const value = canonical(toggle, change.value);
  requireAllowedAt(toggle, place);
  if (knowledge.location.hosted && !place.team && place.layer !== 'task') {
    const message = "A choice in the team server's own file would reach no machine that runs a gate.";
    throw new DeckError('refused', message, "Save it in the team's choices (--team), or for one task.");
  }
  const problem = valueProblem(toggle, value, toggles.catalog, knowledge.workspace);
  if (problem) throw new DeckError('invalid_input', problem.message, problem.next);
  if (isFreeText(toggle) && !hasRole(context, MAY.administer) && reachesCommand(context, toggle.id)) {
    requireRole(context, MAY.administer, `${toggle.id} is free text that a gate puts into its command.`);
  }
  return { ...change, value };
}

/** Under any scope, since a value outlives the scope under which it was set. */
function reachesCommand({ knowledge }: Context, id: string): boolean {
  return [null, ...knowledge.workspace.scopes.keys()].some((scope) =>
    knowledge
      .underScope(scope)
      .part(readGates)
      .some((gate) => togglesOf(gate).includes(id)),
  );
}

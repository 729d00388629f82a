import * as z from 'zod';
import { readGates } from '@/lib/engine/gates/load';
import { togglesOf } from '@/lib/engine/gates/plan';
import { requireToggle } from '@/lib/engine/toggles/catalog';
import {
  type Choices,
  choiceAt,
  choicesFile,
  describePlace,
  type Place,
  parseChoices,
  placeLabel,
} from '@/lib/engine/toggles/choices';
import { dependentsOf } from '@/lib/engine/toggles/dependents';
import { editsFor, requireAllowedAt } from '@/lib/engine/toggles/edits';
import { entryAt, type Held, requireSeen, revisionOf } from '@/lib/engine/toggles/entries';
import { settingSchema, Toggles } from '@/lib/engine/toggles/resolve';
import { canonical, isFreeText, valueProblem } from '@/lib/engine/toggles/values';
import type { Context } from '@/lib/operations/context';
import { reasonInput } from '@/lib/operations/inputs';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { editYamlFile, type YamlEdit } from '@/lib/system/yaml-edit';
import { addressOf, addressSchema, hasRole, openPlace, type placeInput, requireRole } from './place';
import { withTaskLayer } from './task-layer';
import type { Viewpoint } from './viewpoint';

export const heldSchema = z.object({ value: z.string().nullable(), reason: z.string().nullable() });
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

export const chosenSchema = addressSchema.extend({
  id: z.string(),
  /** The place in words. */
  layer: z.string(),
  file: z.string(),
  before: heldSchema,
  /** Read back from the file. */
  after: heldSchema,
  revision: z.string(),
  /** What applies now at that layer's repository and scope. */
  applies: settingSchema.nullable(),
  /** A stronger layer wins over the value that was set. */
  shadowed: z.boolean(),
  /** Gates serve other values of this toggle, and none serves this one. */
  unserved: z.boolean(),
});
type Chosen = z.input<typeof chosenSchema>;
type At = Viewpoint & { place: Place };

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

export function planChange(choices: Choices, place: Place, { id, value, why, seen }: Change): YamlEdit[] {
  requireSeen(entryAt(choices, place, id), seen);
  const edits = editsFor(choiceAt(choices, place, id), value, why);
  if (value !== null || edits.length > 0) return edits;
  const next = `"deck toggle explain ${id}" shows the layers that hold a value.`;
  throw new DeckError('not_found', `Nothing is recorded for ${id} at ${describePlace(place)}.`, next);
}

/** How an entry stands in `now`, which has the file after the change. */
export function describeChange({ knowledge, place, repo }: At, now: Toggles, id: string, before: Held): Chosen {
  const after = entryAt(now.choices(place), place, id);
  const file = choicesFile(knowledge.workspace, place);
  const [winner] = now.stack(id, repo);
  const { unserved } = dependentsOf(knowledge, now.catalog, requireToggle(now.catalog, id));
  return {
    id,
    layer: describePlace(place),
    ...addressOf(place),
    file,
    before,
    after,
    revision: revisionOf(after),
    applies: now.shown(id, now.find(id, repo)),
    shadowed: after.value !== null && (winner?.at?.file !== file || winner.source !== placeLabel(place)),
    unserved: after.value !== null && unserved.includes(after.value),
  };
}

/** Sets a value or withdraws it. What the caller saw is compared under the file's lock. */
export async function choose(context: Context, given: z.output<typeof placeInput> & Change): Promise<Chosen> {
  const input = await withTaskLayer(context, given, [given]);
  const at = openPlace(context, input);
  const { knowledge, toggles, place } = at;
  const change = allowedChange(context, at, input);
  let before: Held = entryAt(toggles.choices(place), place, change.id);
  await editYamlFile(choicesFile(knowledge.workspace, place), (yaml) => {
    const choices = parseChoices(yaml, []);
    before = entryAt(choices, place, change.id);
    return planChange(choices, place, change);
  });
  return describeChange(at, new Toggles(knowledge, toggles.standpoint), change.id, before);
}

/** History is read from these notes. */
export const choiceAudit = {
  intent: ({ id, task, why }: { id: string; task?: string | undefined; why?: string | undefined }) => ({
    subject: id,
    task,
    detail: { why },
  }),
  outcome: ({ layer, at, team, task, before, after }: Chosen) => ({ layer, at, team, task, before, after }),
};

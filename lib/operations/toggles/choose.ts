import * as z from 'zod';
import { readGates } from '@/lib/engine/gates/load';
import { togglesOf } from '@/lib/engine/gates/plan';
import { requireToggle } from '@/lib/engine/toggles/catalog';
import { choiceAt, choicesFile, type Place, parseChoices, placeLabel } from '@/lib/engine/toggles/choices';
import { editsFor, parsePlace, requireAllowedAt } from '@/lib/engine/toggles/edits';
import { settingSchema, Toggles } from '@/lib/engine/toggles/resolve';
import { canonical, isFreeText, valueProblem } from '@/lib/engine/toggles/values';
import type { Context } from '@/lib/operations/context';
import { MAY, type Role } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { editYamlFile } from '@/lib/system/yaml-edit';
import { type Viewpoint, viewpointOf, viewpointSchema } from './viewpoint';

const choiceSchema = z.object({ value: z.string().nullable(), reason: z.string().nullable() });

export const placeInput = viewpointSchema.extend({
  id: z.string(),
  /** `task`, `workspace`, `scope:<name>`, `repo:<name>` or a bare name. Default: the task, or with `team` the workspace. */
  at: z.string().optional(),
  team: z.boolean().default(false),
});

export const chosenSchema = z.object({
  id: z.string(),
  /** The layer that was written, in words and as `at` takes it. */
  layer: z.string(),
  at: z.string(),
  team: z.boolean(),
  file: z.string(),
  before: choiceSchema,
  /** Read back from the file. */
  after: choiceSchema,
  /** What applies now at that layer's repository and scope. It may be a stronger layer's value. */
  applies: settingSchema.nullable(),
});

export function placeOf(
  { knowledge, task }: Viewpoint,
  { at, team }: { at?: string | undefined; team: boolean },
): Place {
  return parsePlace(knowledge.workspace, at ?? (team ? 'workspace' : 'task'), task, team);
}

/** Sets a value, or withdraws it when `value` is null. */
export async function choose(
  context: Context,
  input: z.output<typeof placeInput>,
  given: string | null,
  why?: string,
): Promise<z.input<typeof chosenSchema>> {
  const { id } = input;
  const viewpoint = viewpointOf(context.knowledge, input);
  const { knowledge, toggles } = viewpoint;
  const toggle = requireToggle(toggles.catalog, id);
  const place = placeOf(viewpoint, input);
  if (place.layer !== 'task') requireRole(context, MAY.decide, 'Only a lead decides for more than one task.');
  const value = given === null ? null : canonical(toggle, given);
  if (value !== null) {
    requireAllowedAt(toggle, place);
    const problem = valueProblem(toggle, value, toggles.catalog, knowledge.workspace);
    if (problem) throw new DeckError('invalid_input', problem.message, problem.next);
    if (
      isFreeText(toggle) &&
      context.actor.role !== 'admin' &&
      knowledge.part(readGates).some((gate) => togglesOf(gate).includes(id))
    ) {
      requireRole(context, MAY.administer, `${id} is free text that a gate puts into its command.`);
    }
  }

  const file = choicesFile(knowledge.workspace, place);
  let before = choiceAt(toggles.choices(place), place, id);
  const nothingThere = (): DeckError =>
    new DeckError(
      'not_found',
      `Nothing is recorded for ${id} at ${describePlace(place)}.`,
      `"deck toggle explain ${id}" shows the layers that hold a value.`,
    );
  await editYamlFile(file, (yaml) => {
    before = choiceAt(parseChoices(yaml, []), place, id);
    if (value === null && before.value === undefined && before.reason === undefined) throw nothingThere();
    return editsFor(before, value, why);
  });

  const now = new Toggles(place.layer === 'scope' ? knowledge.underScope(place.name) : knowledge, toggles.standpoint);
  const after = choiceAt(now.choices(place), place, id);
  return {
    id,
    layer: describePlace(place),
    at: place.layer === 'repo' || place.layer === 'scope' ? `${place.layer}:${place.name}` : place.layer,
    team: place.team,
    file,
    before: { value: before.value ?? null, reason: before.reason ?? null },
    after: { value: after.value ?? null, reason: after.reason ?? null },
    applies: now.shown(id, now.find(id, place.layer === 'repo' ? place.name : viewpoint.repo)),
  };
}

const describePlace = (place: Place): string =>
  place.layer === 'task' ? `task ${place.name}` : `${placeLabel(place)}${place.team ? ' (team)' : ''}`;

function requireRole({ actor }: Context, roles: readonly Role[], why: string): void {
  if (!roles.includes(actor.role))
    throw new DeckError('forbidden', why, `Ask someone with one of these roles: ${roles.join(', ')}.`);
}

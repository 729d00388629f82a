import * as z from 'zod';
import { readGates, togglesOf } from '@/lib/engine/packs/gates';
import { requireToggle } from '@/lib/engine/packs/toggles';
import type { FileLayer } from '@/lib/engine/toggles/choices';
import { parseLayer, requireAllowedAt } from '@/lib/engine/toggles/entries';
import { canonical, isFreeText, valueProblem } from '@/lib/engine/toggles/values';
import type { Context } from '@/lib/operations/context';
import { reasonInput } from '@/lib/operations/inputs';
import { MAY, type Role } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { type ResolvedContext, resolveContext, toggleContextInput } from './context';

export const layerInput = toggleContextInput.omit({ profile: true }).extend({
  /** `task`, `workspace`, `scope:<name>`, `repo:<name>` or a bare name. Default: the task, or with `team` the workspace. */
  at: z.string().optional(),
  team: z.boolean().default(false),
});

/** A layer as the operations that write take it. */
export const layerAddressSchema = z.object({ at: z.string(), team: z.boolean(), task: z.string().nullable() });
export type LayerAddress = z.infer<typeof layerAddressSchema>;

export const addressOf = ({ layer, name, team }: FileLayer): LayerAddress => ({
  at: layer === 'repo' || layer === 'scope' ? `${layer}:${name}` : layer,
  team,
  task: layer === 'task' ? name : null,
});

/** The layer to write, seen from its own scope and repository: a scope's pack may declare the toggle. */
export function openLayer(
  context: Context,
  input: z.output<typeof layerInput>,
): ResolvedContext & { fileLayer: FileLayer } {
  const given = resolveContext(context.knowledge, input);
  const at = input.at ?? (input.team ? 'workspace' : 'task');
  const fileLayer = parseLayer(given.knowledge.workspace, at, given.task, input.team);
  if (fileLayer.layer !== 'task') requireRole(context, MAY.decide, 'Only a lead decides for more than one task.');
  if (fileLayer.layer === 'scope')
    return { ...resolveContext(context.knowledge, { ...input, scope: fileLayer.name }), fileLayer };
  return { ...given, repo: fileLayer.layer === 'repo' ? fileLayer.name : given.repo, fileLayer };
}

export const hasRole = ({ actor }: Context, roles: readonly Role[]): boolean => roles.includes(actor.role);

function requireRole(context: Context, roles: readonly Role[], why: string): void {
  if (hasRole(context, roles)) return;
  throw new DeckError('forbidden', why, `Ask someone with one of these roles: ${roles.join(', ')}.`);
}

export const valueInput = z.string().min(1, 'a value cannot be empty');

export const changeInput = z.strictObject({
  id: z.string(),
  /** Null withdraws the value. */
  value: valueInput.nullable(),
  why: reasonInput.optional(),
  /** The entry's `revision` when the caller last looked. The write is refused if the entry has changed since. */
  seen: z.string().optional(),
});
export type ChoiceChange = z.output<typeof changeInput>;

export type OpenedLayer = ResolvedContext & { fileLayer: FileLayer };

/** The change in the toggle's own spelling, or a refusal. */
export function allowedChange(
  context: Context,
  { knowledge, toggles, fileLayer }: OpenedLayer,
  change: ChoiceChange,
): ChoiceChange {
  const toggle = requireToggle(toggles.catalog, change.id);
  if (change.value === null) return { ...change, why: undefined };
  const value = canonical(toggle, change.value);
  requireAllowedAt(toggle, fileLayer);
  if (knowledge.location.hosted && !fileLayer.team && fileLayer.layer !== 'task') {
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

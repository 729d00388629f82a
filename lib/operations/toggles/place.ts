import * as z from 'zod';
import type { Place } from '@/lib/engine/toggles/choices';
import { parsePlace } from '@/lib/engine/toggles/edits';
import type { Context } from '@/lib/operations/context';
import { MAY, type Role } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { type Viewpoint, viewpointOf, viewpointSchema } from './viewpoint';

export const placeInput = viewpointSchema.omit({ profile: true }).extend({
  /** `task`, `workspace`, `scope:<name>`, `repo:<name>` or a bare name. Default: the task, or with `team` the workspace. */
  at: z.string().optional(),
  team: z.boolean().default(false),
});

/** A place as the operations that write take it. */
export const addressSchema = z.object({ at: z.string(), team: z.boolean(), task: z.string().nullable() });
export type Address = z.infer<typeof addressSchema>;

export const addressOf = ({ layer, name, team }: Place): Address => ({
  at: layer === 'repo' || layer === 'scope' ? `${layer}:${name}` : layer,
  team,
  task: layer === 'task' ? name : null,
});

/** The place to write, seen from its own scope and repository: a scope's pack may declare the toggle. */
export function openPlace(context: Context, input: z.output<typeof placeInput>): Viewpoint & { place: Place } {
  const given = viewpointOf(context.knowledge, input);
  const at = input.at ?? (input.team ? 'workspace' : 'task');
  const place = parsePlace(given.knowledge.workspace, at, given.task, input.team);
  if (place.layer !== 'task') requireRole(context, MAY.decide, 'Only a lead decides for more than one task.');
  if (place.layer === 'scope') return { ...viewpointOf(context.knowledge, { ...input, scope: place.name }), place };
  return { ...given, repo: place.layer === 'repo' ? place.name : given.repo, place };
}

export const hasRole = ({ actor }: Context, roles: readonly Role[]): boolean => roles.includes(actor.role);

export function requireRole(context: Context, roles: readonly Role[], why: string): void {
  if (hasRole(context, roles)) return;
  throw new DeckError('forbidden', why, `Ask someone with one of these roles: ${roles.join(', ')}.`);
}

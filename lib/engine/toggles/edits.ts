import type { Toggle } from '@/lib/engine/packs/toggles';
import { requireScope } from '@/lib/engine/workspace/scopes';
import { requireRepo, type Workspace } from '@/lib/engine/workspace/workspace';
import { DeckError } from '@/lib/system/errors';
import { unknownName } from '@/lib/system/nearest';
import type { YamlEdit } from '@/lib/system/yaml-edit';
import type { Choice, Place } from './choices';

/** Reads `--at`: `task`, `workspace`, `scope:<name>`, `repo:<name>` or a bare name. */
export function parsePlace(workspace: Workspace, at: string, task: string, team: boolean): Place {
  if (at === 'workspace') return { layer: 'workspace', name: null, team };
  if (at === 'task') {
    if (!team) return { layer: 'task', name: task, team };
    throw new DeckError(
      'refused',
      "A task's choices stay on this machine.",
      "Choose another layer (--at), or this machine's choices (no --team).",
    );
  }
  const [, kind, name = at] = at.match(/^(scope|repo):(.*)$/s) ?? [];
  const [isScope, isRepo] = [workspace.scopes.has(name), workspace.repos.has(name)];
  if (!kind && isScope && isRepo) {
    throw new DeckError(
      'conflict',
      `"${name}" is both a scope and a repository.`,
      `Write --at scope:${name} or --at repo:${name}.`,
    );
  }
  if (kind === 'scope' || (!kind && isScope))
    return { layer: 'scope', name: requireScope(workspace.scopes, name).name, team };
  if (kind === 'repo' || isRepo) return { layer: 'repo', name: requireRepo(workspace, name).name, team };
  throw unknownName('layer', at, ['task', 'workspace', ...workspace.scopes.keys(), ...workspace.repos.keys()]);
}

/** Whether a toggle may be chosen at a place. A scope's block counts as the workspace. */
export function isAllowedAt(toggle: Toggle, place: Place): boolean {
  if (toggle.team_only && !place.team) return false;
  return !toggle.scope?.length || toggle.scope.includes(place.layer === 'scope' ? 'workspace' : place.layer);
}

export function requireAllowedAt(toggle: Toggle, place: Place): void {
  if (isAllowedAt(toggle, place)) return;
  if (toggle.team_only && !place.team) {
    throw new DeckError(
      'refused',
      `${toggle.id} is read from the team's choices only.`,
      "Save it in the team's choices (--team).",
    );
  }
  throw new DeckError(
    'refused',
    `${toggle.id} is not chosen at the ${place.layer} layer.`,
    `Choose one of these layers (--at):  ${toggle.scope?.join(', ')}.`,
  );
}

/** A value set without a reason drops the old reason, which was given for another choice. */
export function editsFor(choice: Choice, value: string | null, reason: string | undefined): YamlEdit[] {
  const edits: YamlEdit[] = [];
  if (value === null && choice.value !== undefined) edits.push({ remove: choice.valueKeys });
  if (value !== null && value !== choice.value) edits.push({ set: choice.valueKeys, value });
  if (reason === undefined && choice.reason !== undefined) edits.push({ remove: choice.reasonKeys });
  if (reason !== undefined && reason !== choice.reason) edits.push({ set: choice.reasonKeys, value: reason });
  return edits;
}

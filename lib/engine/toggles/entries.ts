import * as z from 'zod';
import type { Toggle } from '@/lib/engine/packs/toggles';
import { requireScope } from '@/lib/engine/workspace/scopes';
import { requireRepo, type Workspace } from '@/lib/engine/workspace/workspace';
import { DeckError, type Source } from '@/lib/system/errors';
import { digest } from '@/lib/system/names';
import { unknownName } from '@/lib/system/nearest';
import type { Problem } from '@/lib/system/problems';
import { collectProblem } from '@/lib/system/problems';
import type { YamlEdit } from '@/lib/system/yaml-edit';
import type { Choice } from './choices';
import {
  type Choices,
  choiceAt,
  describeLayer,
  type FileLayer,
  fileLayersIn,
  idsAt,
  taskLayer,
  workspaceLayer,
} from './choices';
import type { Toggles } from './resolve';

/** What one block of a choices file holds for one toggle. */
export const entryValueSchema = z.object({ value: z.string().nullable(), reason: z.string().nullable() });
export type EntryValue = z.infer<typeof entryValueSchema>;

export interface ChoiceEntry extends EntryValue {
  id: string;
  fileLayer: FileLayer;
  source: Source;
}

/** The revision of an entry that holds nothing. */
export const NO_REVISION = 'none';

/** Changes when the entry does, and with nothing else in its file. */
export function revisionOf({ value, reason }: EntryValue): string {
  return value === null && reason === null ? NO_REVISION : digest(JSON.stringify([value, reason])).slice(0, 16);
}

export function entryAt(choices: Choices, fileLayer: FileLayer, id: string): ChoiceEntry {
  const { value, reason, valueKeys } = choiceAt(choices, fileLayer, id);
  return {
    id,
    fileLayer,
    value: value ?? null,
    reason: reason?.trim() || null,
    source: choices.yaml.sourceOf(valueKeys),
  };
}

/** Refuses a write that was decided on another state of the entry. */
export function requireRevision(entry: ChoiceEntry, seen: string | undefined): void {
  if (seen === undefined || seen === revisionOf(entry)) return;
  const now = entry.value === null ? 'no value' : `${entry.value}${entry.reason ? ` ("${entry.reason}")` : ''}`;
  const message = `${entry.id} at ${describeLayer(entry.fileLayer)} was changed meanwhile, and now holds ${now}.`;
  throw new DeckError(
    'conflict',
    message,
    'It was left as it is. Set your value again if it should replace that.',
    entry.source,
  );
}

/** Every entry of the team, this machine and the given tasks, whether or not it applies in this context. */
export function entriesOf(toggles: Toggles, tasks: readonly string[], unreadable: Problem[]): ChoiceEntry[] {
  const entriesIn = (top: FileLayer): ChoiceEntry[] => {
    const choices = toggles.choices(top);
    return fileLayersIn(choices, top).flatMap((fileLayer) =>
      idsAt(choices, fileLayer).map((id) => entryAt(choices, fileLayer, id)),
    );
  };
  const tops = [...tasks.map(taskLayer), workspaceLayer(false), workspaceLayer(true)];
  return tops.flatMap((top) => collectProblem(unreadable, () => entriesIn(top)) ?? []);
}

/** Reads `--at`: `task`, `workspace`, `scope:<name>`, `repo:<name>` or a bare name. */
export function parseLayer(workspace: Workspace, at: string, task: string, team: boolean): FileLayer {
  if (at === 'workspace') return workspaceLayer(team);
  if (at === 'task') {
    if (!team) return taskLayer(task);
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

/** Whether a toggle may be chosen at a layer. A scope's block counts as the workspace. */
function isAllowedAt(toggle: Toggle, fileLayer: FileLayer): boolean {
  if (toggle.team_only && !fileLayer.team) return false;
  return !toggle.scope?.length || toggle.scope.includes(fileLayer.layer === 'scope' ? 'workspace' : fileLayer.layer);
}

export function requireAllowedAt(toggle: Toggle, fileLayer: FileLayer): void {
  if (isAllowedAt(toggle, fileLayer)) return;
  if (toggle.team_only && !fileLayer.team) {
    throw new DeckError(
      'refused',
      `${toggle.id} is read from the team's choices only.`,
      "Save it in the team's choices (--team).",
    );
  }
  throw new DeckError(
    'refused',
    `${toggle.id} is not chosen at the ${fileLayer.layer} layer.`,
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

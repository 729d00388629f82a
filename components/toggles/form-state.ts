import type { Question } from '@/lib/engine/toggles/questions';
import type { OutputOf } from '@/lib/operations/operation';
import type { previewChoices } from '@/lib/operations/toggles/batch';
import type { LayerAddress } from '@/lib/operations/toggles/change';
import type { RecordedChoice } from '@/lib/operations/toggles/choices';
import type { Reply } from '@/lib/server/form-reply';
import type { Failure } from '@/lib/server/page';
import type { View } from './view';

export type PendingQuestion = Question & { note?: string };
export type Preview = OutputOf<typeof previewChoices>;

/** What a form of choices holds. It is fixed when the form opens, so a live refresh cannot change what the form saw. */
export interface FormState {
  view: View;
  /** Where to go back to after saving, if not to the toggles. */
  page?: 'board';
  /** The pending questions that it opened with. */
  questions?: PendingQuestion[];
  /** What its fields start with, by name. */
  fields: Record<string, string>;
  /** Each entry's revision, by `entryKey`. */
  seen: Record<string, string>;
  preview: Preview | null;
}

/** A radio's value is `=VALUE`, or one of these. */
export const PICK = { typed: 'typed', withdraw: 'withdraw', later: 'later' } as const;

export const entryKey = (id: string, { at, team, task }: LayerAddress): string =>
  task === null ? `${id}/${team ? 'team' : 'machine'}/${at}` : `${id}/task/${task}`;

export function addressIn({ at = 'workspace', file, task = '' }: FormState['fields']): LayerAddress {
  return at === 'task' ? { at, team: false, task: task.trim() } : { at, team: file !== 'machine', task: null };
}

/** A new form writes the team's file, at the narrowest layer in view that the person may write. */
export function defaultAddress(
  { task, repo }: View,
  scope: string | null,
  mayWrite: string,
  layers: readonly string[] = [],
): LayerAddress {
  const allows = (layer: string): boolean => layers.length === 0 || layers.includes(layer);
  if (mayWrite === 'task' || (task && allows('task'))) return { at: 'task', team: false, task: task ?? '' };
  const at = repo && allows('repo') ? `repo:${repo}` : scope ? `scope:${scope}` : 'workspace';
  return { at, team: true, task: null };
}

/** Where this machine's choice wins, a save to the team's file would change nothing that the person sees. */
export function unshadowed(address: LayerAddress, choices: readonly RecordedChoice[]): LayerAddress {
  const isHidden = choices.some(
    ({ standing, address: { at, team } }) => standing === 'wins' && at === address.at && !team,
  );
  return isHidden ? { ...address, team: false } : address;
}

export function openForm(view: View, { at, team, task }: LayerAddress, choices: readonly RecordedChoice[]): FormState {
  return {
    view,
    fields: { at, file: team || task !== null ? 'team' : 'machine', task: task ?? view.task ?? '' },
    seen: Object.fromEntries(choices.map(({ id, address, revision }) => [entryKey(id, address), revision])),
    preview: null,
  };
}

interface Change {
  id: string;
  value: string | null;
  why: string | undefined;
  seen?: string;
}

/** The form as `toggles.preview` takes it. */
export function requestOf({
  view,
  fields,
}: FormState): Omit<LayerAddress, 'task'> & Omit<View, 'profile'> & { changes: Change[] } {
  const { at, team, task } = addressIn(fields);
  const changes = Object.entries(fields).flatMap(([name, pick]) => {
    if (!name.startsWith('pick.') || pick === PICK.later) return [];
    const id = name.slice('pick.'.length);
    const value =
      pick === PICK.withdraw ? null : pick === PICK.typed ? (fields[`typed.${id}`] ?? '').trim() : pick.slice(1);
    return [{ id, value, why: fields[`why.${id}`]?.trim() || undefined }];
  });
  return { at, team, task: task ?? view.task, repo: view.repo, scope: view.scope, changes };
}

/** A form as the page first draws it. */
export type InitialReply = Reply<FormState> & { value: FormState };

/** Text that the selected radios would leave out of the save. */
export function unusedText(opened: FormState['fields'], sent: FormState['fields']): Failure | null {
  for (const [name, text] of Object.entries(sent)) {
    const [, field, id] = name.match(/^(typed|why)\.(.*)/s) ?? [];
    const pick = sent[`pick.${id}`];
    if (!field || !text.trim() || text === opened[name]) continue;
    if (field === 'typed' && pick !== PICK.typed) {
      const message = `You typed “${text}” as the value, but another choice is selected.`;
      return { code: 'invalid_input', message, next: 'Select the choice with the box, or empty the box.' };
    }
    if (field === 'why' && pick === PICK.later) {
      const message = `You gave the reason “${text}” for a question that is skipped.`;
      return { code: 'invalid_input', message, next: 'Choose an answer to it, or empty the reason.' };
    }
  }
  return null;
}

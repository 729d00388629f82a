import { NO_REVISION, revisionOf } from '@/lib/engine/toggles/entries';
import type { OutputOf } from '@/lib/operations/operation';
import type { listChoices } from '@/lib/operations/toggles/choices';
import type { PastChange } from '@/lib/operations/toggles/history';
import type { Layers } from './form-parts';
import { entryKey } from './form-state';

export type ChoiceList = OutputOf<typeof listChoices>;

/** The layers that the person may write, and at which the toggle may be chosen. */
export function layersOf(
  { may_write, scopes, repos, machine }: ChoiceList,
  toggle = { chosen_at: [] as string[], team_only: false },
): Layers {
  const allows = (layer: string): boolean => toggle.chosen_at.length === 0 || toggle.chosen_at.includes(layer);
  const workspace = may_write === 'all' && allows('workspace');
  return {
    workspace,
    scopes: workspace ? scopes : [],
    repos: may_write === 'all' && allows('repo') ? repos : [],
    task: may_write !== 'nothing' && allows('task') && !toggle.team_only,
    machine: machine && !toggle.team_only,
  };
}

/** Whether its entry is as the change left it. Only then does a revert undo no later decision. */
export function stillHolds(past: PastChange, { choices }: ChoiceList): boolean {
  const entry = choices.find(({ id, address }) => entryKey(id, address) === entryKey(past.id, past));
  return (entry?.revision ?? NO_REVISION) === revisionOf(past.after);
}

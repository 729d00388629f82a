import { everyWaiver } from '@/db/queries/activity';
import { bundleFromStore } from '@/lib/operations/bundles/stored';
import { unique } from '@/lib/system/words';
import { attempt, type Found, type ShortcutSource } from './source';

export const waivers: ShortcutSource = {
  kind: 'waiver',
  label: 'Waiver',
  async find(search) {
    // An edit in the dashboard is in the trail as that edit, and a lead's lower level is a shortcut of its own.
    const all = everyWaiver(search.db).filter(({ task, blocker }) => task !== '' && !blocker.startsWith('lowered:'));
    const inForce = new Map<string, number[] | undefined>();
    for (const task of unique(all.filter(({ withdrawnAt }) => !withdrawnAt).map((waiver) => waiver.task))) {
      const bundle = await attempt(search, () => bundleFromStore(search.db, search.knowledge, task));
      inForce.set(
        task,
        bundle?.verdict.waivers.map(({ id }) => id),
      );
    }
    return all.map(({ id, task, blocker, reason, actor, at, withdrawnAt }) => ({
      text: `${task} was let past the blocker “${blocker}”.`,
      reason,
      owner: actor,
      at,
      task,
      about: { kind: 'bundle', id: task },
      ...(withdrawnAt ? { state: 'ended', note: 'It was withdrawn.' } : standingOf(id, inForce.get(task))),
    }));
  },
};

function standingOf(id: number, inForce: number[] | undefined): Pick<Found, 'state' | 'note'> {
  if (!inForce) return { state: 'unknown', note: "The task's bundle cannot be read." };
  if (inForce.includes(id)) return { state: 'stands', note: null };
  return { state: 'ended', note: 'The blocker has gone, or the task or its gate has changed.' };
}

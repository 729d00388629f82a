import type { Db } from '@/db/open';
import { forcedActs } from '@/db/queries/activity';
import { findFrozen } from '@/db/queries/frozen';
import type { Act } from '@/lib/engine/activity/act';
import { entryOf } from '@/lib/engine/activity/wording';
import { WORDINGS } from '@/lib/operations/activity/wordings';
import type { Found, ShortcutSource } from './source';

export const forced: ShortcutSource = {
  kind: 'forced',
  label: 'Forced',
  find: ({ db }) =>
    forcedActs(db)
      .filter(({ outcome }) => outcome !== 'failed')
      .map((act) => {
        const { actor, text, reason, at, task, about, note } = entryOf(act, WORDINGS.get(act.operation));
        const standing = standingOf(db, act) ?? {
          state: 'unknown',
          note: note ?? 'deck does not follow what became of it.',
        };
        return { text: `${actor} ${text}`, reason, owner: actor, at, task, about, ...standing };
      }),
};

/** A forced close stands for as long as the bundle that it froze. */
function standingOf(db: Db, { operation, task }: Act): Pick<Found, 'state' | 'note'> | null {
  if (operation !== 'board.done' || task === null) return null;
  const row = findFrozen(db, task);
  return row?.active && row.bundle.frozen?.forced
    ? { state: 'stands', note: null }
    : { state: 'ended', note: 'The task was reopened.' };
}

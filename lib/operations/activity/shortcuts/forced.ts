import { forcedActs } from '@/db/queries/activity';
import { entryOf } from '@/lib/engine/activity/entry';
import type { ShortcutSource } from './source';

export const forced: ShortcutSource = {
  kind: 'forced',
  label: 'Forced',
  find: ({ db }) =>
    forcedActs(db)
      .filter(({ outcome }) => outcome !== 'failed')
      .map(entryOf)
      .map(({ actor, text, reason, at, task, about, note }) => ({
        text: `${actor} ${text}`,
        reason,
        owner: actor,
        at,
        state: 'unknown',
        note: note ?? 'deck does not follow what became of it.',
        task,
        about,
      })),
};

import * as z from 'zod';
import { DeckError, isDeckError, type Source } from '@/lib/system/errors';
import { digest } from '@/lib/system/names';
import type { Problem } from '@/lib/system/problems';
import { type Choices, choiceAt, describePlace, idsAt, type Place, placesIn } from './choices';
import type { Toggles } from './resolve';

/** What one block of a choices file holds for one toggle. */
export const heldSchema = z.object({ value: z.string().nullable(), reason: z.string().nullable() });
export type Held = z.infer<typeof heldSchema>;

export interface Entry extends Held {
  id: string;
  place: Place;
  source: Source;
}

/** The revision of an entry that holds nothing. */
export const NO_REVISION = 'none';

/** Changes when the entry does, and with nothing else in its file. */
export function revisionOf({ value, reason }: Held): string {
  return value === null && reason === null ? NO_REVISION : digest(JSON.stringify([value, reason])).slice(0, 16);
}

export function entryAt(choices: Choices, place: Place, id: string): Entry {
  const { value, reason, valueKeys } = choiceAt(choices, place, id);
  return { id, place, value: value ?? null, reason: reason?.trim() || null, source: choices.yaml.sourceOf(valueKeys) };
}

/** Refuses a write that was decided on another state of the entry. */
export function requireSeen(entry: Entry, seen: string | undefined): void {
  if (seen === undefined || seen === revisionOf(entry)) return;
  const now = entry.value === null ? 'no value' : `${entry.value}${entry.reason ? ` ("${entry.reason}")` : ''}`;
  const message = `${entry.id} at ${describePlace(entry.place)} was changed meanwhile, and now holds ${now}.`;
  throw new DeckError(
    'conflict',
    message,
    'It was left as it is. Set your value again if it should replace that.',
    entry.source,
  );
}

/** Every entry of the team, this machine and the given tasks, whether or not it applies in this context. */
export function entriesOf(toggles: Toggles, tasks: readonly string[], unreadable: Problem[]): Entry[] {
  const tops: Place[] = [
    ...tasks.map((name): Place => ({ layer: 'task', name, team: false })),
    ...[false, true].map((team): Place => ({ layer: 'workspace', name: null, team })),
  ];
  return tops.flatMap((top) => {
    try {
      const choices = toggles.choices(top);
      return placesIn(choices, top).flatMap((place) => idsAt(choices, place).map((id) => entryAt(choices, place, id)));
    } catch (error) {
      if (!isDeckError(error)) throw error;
      unreadable.push({ message: error.message, next: error.next, source: error.source });
      return [];
    }
  });
}

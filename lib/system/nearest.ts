import { closest } from 'fastest-levenshtein';
import { DeckError, type Source } from './errors';

const NAMES_LISTED = 12;

/** "Did you mean…", then the names to choose from. */
export function suggestName(name: string, known: Iterable<string>): string {
  const names = [...known];
  if (names.length === 0) return 'None is declared.';
  const more = names.length > NAMES_LISTED ? ` and ${names.length - NAMES_LISTED} more` : '';
  const nearest = closest(name.slice(0, 200), names);
  return `Did you mean "${nearest}"? Known: ${names.slice(0, NAMES_LISTED).join(', ')}${more}.`;
}

export function unknownName(kind: string, name: string, known: Iterable<string>, source?: Source): DeckError {
  return new DeckError('not_found', `Unknown ${kind} "${name}".`, suggestName(name, known), source);
}

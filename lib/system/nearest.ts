import { distance } from 'fastest-levenshtein';
import { DeckError, type Source } from './errors';

const NAMES_LISTED = 12;

/** "Did you mean…" where one is near, then the names to choose from. */
export function suggestName(name: string, known: Iterable<string>): string {
  const names = [...known];
  if (names.length === 0) return 'None is declared.';
  const more = names.length > NAMES_LISTED ? ` and ${names.length - NAMES_LISTED} more` : '';
  const nearest = nearestOf(name, names);
  return `${nearest ? `Did you mean "${nearest}"? ` : ''}Known: ${names.slice(0, NAMES_LISTED).join(', ')}${more}.`;
}

/** The closest of the names that differ in a third of their letters at most, or hold what was typed, or are in it. */
function nearestOf(name: string, names: readonly string[]): string | undefined {
  const typed = name.slice(0, 200).toLowerCase();
  const near = names.flatMap((known) => {
    const lower = known.toLowerCase();
    const [short, long] = typed.length < lower.length ? [typed, lower] : [lower, typed];
    const edits = distance(typed, lower);
    const isPart = short.length > 2 && long.includes(short);
    return edits <= Math.round(long.length / 3) || isPart || isNearMiss(typed, lower) ? [{ known, edits }] : [];
  });
  return near.sort((a, b) => a.edits - b.edits)[0]?.known;
}

export function unknownName(kind: string, name: string, known: Iterable<string>, source?: Source): DeckError {
  return new DeckError('not_found', `Unknown ${kind} "${name}".`, suggestName(name, known), source);
}

/** Whether two different names are likely meant as one. `api-1` and `api-2` are not, nor are `api` and `app`. */
export function isNearMiss(typed: string, known: string): boolean {
  const bare = (name: string): string => name.toLowerCase().replace(/[\s._-]/g, '');
  const [a, b] = [bare(typed), bare(known)];
  if (a === b) return typed !== known;
  if (a.replace(/\d/g, '') === b.replace(/\d/g, '') || Math.abs(a.length - b.length) > 2) return false;
  const isSwapped = [...a].sort().join() === [...b].sort().join();
  return a === `${b}s` || distance(a, b) <= (b.length > 6 || isSwapped ? 2 : b.length > 3 ? 1 : 0);
}

export const nearMissOf = (typed: string, known: Iterable<string>): string | undefined =>
  [...known].find((name) => isNearMiss(typed, name));

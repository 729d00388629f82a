import { ASK } from '@/lib/engine/packs/toggles';
import type { Question } from '@/lib/engine/toggles/pending';
import { isChosen } from '@/lib/engine/toggles/resolve';
import type { OutputOf } from '@/lib/operations/operation';
import type { Recorded } from '@/lib/operations/toggles/choices';
import type { listToggles } from '@/lib/operations/toggles/list';
import { unique } from '@/lib/system/words';
import type { ChoiceList } from './layers-of';

type Listing = OutputOf<typeof listToggles>;

export type Row = Listing['toggles'][number] & {
  question: Question | undefined;
  /** The entry that gives the value, when a file does. */
  entry: Recorded | undefined;
  /** What other repositories and scopes chose. Left out once the view names one of that kind. */
  exceptions: Recorded[];
};

export function rowsOf(
  { toggles, repo, scope }: Listing,
  { choices }: ChoiceList,
  questions: readonly Question[],
): Row[] {
  const isException = ({ layer, standing, value }: Recorded): boolean =>
    value !== null &&
    standing === 'elsewhere' &&
    ((layer === 'repo' && repo === null) || (layer === 'scope' && scope === null));
  return toggles.map((toggle) => {
    const own = choices.filter(({ id }) => id === toggle.id);
    return {
      ...toggle,
      question: questions.find(({ id }) => id === toggle.id),
      entry: own.find(({ standing }) => standing === 'wins'),
      exceptions: own.filter(isException),
    };
  });
}

export const isDecided = (row: Row): boolean => isChosen({ ...row, value: row.value ?? ASK });

export const FILTERS = {
  all: { label: 'All', keeps: (): boolean => true },
  changed: {
    label: 'Changed',
    keeps: (row: Row): boolean => [row, ...row.exceptions].some(({ value }) => value !== row.default),
  },
  pending: { label: 'Pending', keeps: (row: Row): boolean => row.question !== undefined },
  unexplained: {
    label: 'No reason',
    // `ask` decides nothing, so it owes no reason.
    keeps: (row: Row): boolean =>
      [...(isDecided(row) ? [row] : []), ...row.exceptions].some(({ value, reason }) => value !== ASK && !reason),
  },
};
export type Filter = keyof typeof FILTERS;

export interface Group {
  title: string;
  rows: Row[];
}

/** In each group, what somebody chose comes first, then what is pending. */
export function groupsOf({ groups }: Listing, rows: readonly Row[]): Group[] {
  const rank = (row: Row): number => (isDecided(row) || row.exceptions.length > 0 ? 0 : row.question ? 1 : 2);
  return unique([...groups.map(({ id }) => id), ...rows.map(({ group }) => group)])
    .map((id) => ({
      title: groups.find((group) => group.id === id)?.title ?? id ?? 'Other',
      rows: rows.filter(({ group }) => group === id).sort((a, b) => rank(a) - rank(b)),
    }))
    .filter(({ rows }) => rows.length > 0);
}

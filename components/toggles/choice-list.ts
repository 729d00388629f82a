import { ASK } from '@/lib/engine/packs/toggles';
import { NO_REVISION, revisionOf } from '@/lib/engine/toggles/entries';
import type { Question } from '@/lib/engine/toggles/questions';
import { isChosen } from '@/lib/engine/toggles/resolve';
import type { OutputOf } from '@/lib/operations/operation';
import type { listChoices, RecordedChoice } from '@/lib/operations/toggles/choices';
import type { PastChange } from '@/lib/operations/toggles/history';
import type { listToggles } from '@/lib/operations/toggles/list';
import { unique } from '@/lib/system/words';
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

type Listing = OutputOf<typeof listToggles>;

export type Row = Listing['toggles'][number] & {
  question: Question | undefined;
  /** The entry that gives the value, when a file does. */
  entry: RecordedChoice | undefined;
  /** What other repositories and scopes chose. Left out once the view names one of that kind. */
  exceptions: RecordedChoice[];
};

export function rowsOf(
  { toggles, repo, scope }: Listing,
  { choices }: ChoiceList,
  questions: readonly Question[],
): Row[] {
  const isException = ({ layer, standing, value }: RecordedChoice): boolean =>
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

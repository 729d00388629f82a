import { unique } from '@/lib/system/words';
import { allValues, hrefs, oneValue, type SearchParams } from '@/lib/text/hrefs';

const VIEWS = ['status', 'table', 'decisions'] as const;

export const STATUS_WORDS = {
  open: 'Open',
  held: 'In progress',
  other: 'Other status',
  done: 'Done',
  unplaced: 'Cannot be placed',
} as const;
type StatusFilter = keyof typeof STATUS_WORDS;

/** All that is chosen on the board page, as its URL holds it. */
export type BoardAddress = {
  /** Undefined for the groups. */
  view: (typeof VIEWS)[number] | undefined;
  scope: string | undefined;
  repo: string | undefined;
  holder: string | undefined;
  status: StatusFilter | undefined;
  q: string | undefined;
  page: string | undefined;
  /** Up to two tasks, picked to be compared. */
  why: string[];
};

const isStatus = (word = ''): word is StatusFilter => Object.hasOwn(STATUS_WORDS, word);

export function readAddress(params: SearchParams): BoardAddress {
  const status = oneValue(params.status);
  return {
    view: VIEWS.find((view) => view === oneValue(params.view)),
    scope: oneValue(params.scope),
    repo: oneValue(params.repo),
    holder: oneValue(params.holder),
    status: isStatus(status) ? status : undefined,
    q: oneValue(params.q)?.trim() || undefined,
    page: oneValue(params.page),
    why: unique(allValues(params.why)).slice(0, 2),
  };
}

export const isFiltered = ({ repo, holder, status, q }: BoardAddress): boolean =>
  Boolean(repo ?? holder ?? status ?? q);

export const comparisonHref = (address: Partial<BoardAddress>, a: string, b: string): string =>
  hrefs.board({ ...address, why: [a, b] }, 'why');

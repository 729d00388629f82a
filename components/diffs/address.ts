import { createHash } from 'node:crypto';
import type { DiffLine } from '@/lib/engine/diffs/schema';
import { LIMITS } from '@/lib/system/limits';
import { allValues, oneValue, pageNumber, type Query, type SearchParams, withQuery } from '@/lib/text/hrefs';

/** The page that holds a diff, with what every link to it must carry, such as a share's key. */
export interface Place {
  path: string;
  query?: Query;
}

export interface DiffAddress {
  place: Place;
  since: 'last' | number | undefined;
  /** The filter on paths. */
  q: string;
  /** Only the files with a finding, or with lines that no test ran. */
  flagged: boolean;
  page: number;
  /** The files that are unfolded. The last is selected, and decides the page. */
  files: string[];
  /** Those of them that are shown whole. */
  whole: string[];
  /** The selected line, as `lineName` gives it. */
  line: string | undefined;
}

/** The id of the selected line, or else of the selected file. */
export const SELECTED = 'selected';

export function diffAddress(place: Place, query: SearchParams): DiffAddress {
  const since = oneValue(query.since) ?? '';
  const lastOf = (values: SearchParams[string]): string[] => allValues(values).slice(-LIMITS.unfoldedFiles);
  return {
    place,
    since: since === 'last' ? since : /^[1-9]\d{0,8}$/.test(since) ? Number(since) : undefined,
    q: oneValue(query.q)?.trim() ?? '',
    flagged: oneValue(query.only) === 'flagged',
    page: pageNumber(query.page),
    files: lastOf(query.file),
    whole: lastOf(query.whole),
    line: oneValue(query.line),
  };
}

export const hrefAt = ({ path, query }: Place, more?: Query, fragment?: string): string =>
  withQuery(path, { ...query, ...more }, fragment);

/** The same comparison and filter, with nothing selected. */
export const viewQuery = ({ since, q, flagged }: DiffAddress): Query => ({
  since,
  q,
  only: flagged ? 'flagged' : null,
});

/** Selects and unfolds a file, and leaves the others as they are. */
export function fileHref(
  address: DiffAddress,
  key: string,
  { whole = address.whole.includes(key), line }: { whole?: boolean; line?: string } = {},
): string {
  const others = (keys: string[]): string[] => keys.filter((each) => each !== key);
  const selection = { file: [...others(address.files), key], whole: [...others(address.whole), whole ? key : null] };
  return hrefAt(address.place, { ...viewQuery(address), ...selection, line }, SELECTED);
}

/** A link to one file or line, for a reader who has nothing open yet. */
export const lineHref = (place: Place, key: string, line?: string | number | null, since?: DiffAddress['since']) =>
  hrefAt(place, { since, file: key, line }, SELECTED);

export const fileKey = (checkout: string, path: string): string => `${checkout}/${path}`;

/** A path may hold anything, and an id may not. */
export const fileAnchor = (key: string): string =>
  `file-${createHash('sha256').update(key).digest('hex').slice(0, 10)}`;

/** A line's number in the head. A removed line has its old number, after a minus. */
export const lineName = ({ before, after }: Pick<DiffLine, 'before' | 'after'>): string =>
  after === null ? `-${before}` : String(after);

import { hrefs, oneValue, type Query, type SearchParams, withQuery } from '@/lib/text/hrefs';

/** Which check's log, in which run. */
export interface LogId {
  id: string;
  check: string;
}

export interface LogAddress {
  position: { from: number | undefined; before: number | undefined; line: number | undefined; end: boolean };
  q: string | undefined;
  /** The offset from which matches are listed. */
  after: number | undefined;
}

function wholeNumber(value: SearchParams[string]): number | undefined {
  const number = Number(oneValue(value));
  return Number.isSafeInteger(number) && number >= 0 ? number : undefined;
}

export function readLogAddress({ from, before, line, end, q, after }: SearchParams): LogAddress {
  return {
    position: {
      from: wholeNumber(from),
      before: wholeNumber(before),
      line: wholeNumber(line) || undefined,
      end: Boolean(end),
    },
    q: oneValue(q),
    after: wholeNumber(after),
  };
}

export const logHref = ({ id, check }: LogId, query: Query = {}, fragment = 'log'): string =>
  hrefs.run(id, { check, ...query }, fragment);

export const logApiHref = ({ id, check }: LogId, part = ''): string =>
  withQuery(`/api/v1${hrefs.run(id)}/log${part}`, { check });

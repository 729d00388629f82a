import type * as z from 'zod';

export const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'] as const;
export type Method = (typeof METHODS)[number];

type ListKey<Output> = { [Key in keyof Output]: Output[Key] extends unknown[] ? Key : never }[keyof Output];

/** How the API serves an operation. It answers with the JSON that the CLI prints, unless there is a `reply`. */
export interface Api<Input = Record<string, unknown>, Output = unknown> {
  /** Under `/api/v1`, as in `POST /tasks/{id}/claim`. */
  route: `${Method} /${string}`;
  /** Markdown for the reference: what the summary and the schemas leave unsaid. */
  about?: string;
  /** The fields that a request may set, besides those in its path. One that is added to the operation stays closed. */
  query?: readonly (keyof Input & string)[];
  body?: readonly (keyof Input & string)[];
  /** Where a request may ask for less than the operation allows. */
  input?: z.ZodType;
  /** Needs no token: the answer is the same in every workspace, or a key in the request opens it. */
  open?: true;
  /** The route cuts the list under this key into pages, or with `true` the answer itself. */
  list?: ListKey<Output> | true;
  /** For an operation that pages by itself: what the query of the next page changes, or null on the last. */
  nextPage?(output: Output, query: URLSearchParams): NextPage;
  reply?(output: Output): Response;
  /** The media type of `reply`. Plain text by default. */
  produces?: string;
}

export type NextPage = Record<string, number | string> | null;

/** For an operation that answers with the place to go on from. */
export const byCursor =
  (parameter = 'before') =>
  ({ next }: { next: number | string | null }): NextPage =>
    next === null ? null : { [parameter]: next };

/** For an operation that numbers its pages. */
export function byNumber(
  place: { page: number; page_size: number; total: number } | { page: number; pages: number },
): NextPage {
  const pages = 'pages' in place ? place.pages : Math.ceil(place.total / place.page_size);
  return place.page < pages ? { page: place.page + 1 } : null;
}

/** Text that a browser never takes for a page. With a file name it is saved and not shown. */
export function plainText(body: string | ReadableStream, saveAs?: string): Response {
  const headers = new Headers({
    'content-type': 'text/plain; charset=utf-8',
    'x-content-type-options': 'nosniff',
    'cache-control': 'no-store',
  });
  if (saveAs) headers.set('content-disposition', `attachment; filename*=UTF-8''${encodeURIComponent(saveAs)}`);
  return new Response(body, { headers });
}

/** With a byte-order mark, without which Excel does not read it as UTF-8. */
export function csvFile(csv: string, saveAs: string): Response {
  const response = plainText(`\ufeff${csv}`, saveAs);
  response.headers.set('content-type', 'text/csv; charset=utf-8');
  return response;
}

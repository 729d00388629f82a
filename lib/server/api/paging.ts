import * as z from 'zod';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';

/** How a route's list is paged. Whichever it is, a client follows the `Link` header until there is none. */
export interface Paging<Output> {
  /** Parameters that the route takes for it, beside the operation's. */
  parameters?: z.ZodObject;
  /** `next` is what the query of the following page changes. */
  cut(output: Output, search: URLSearchParams): { output: Output; next: Record<string, number | string> | null };
}

const DEFAULT_LIMIT = 100;

/** For an operation that answers with the place to go on from. */
export function byCursor<Output extends { next: number | string | null }>(parameter = 'before'): Paging<Output> {
  return { cut: (output) => ({ output, next: output.next === null ? null : { [parameter]: output.next } }) };
}

/** For an operation that numbers its pages. */
export function byNumber<Output>(
  placeOf: (output: Output) => { page: number; page_size: number; total: number } | { page: number; pages: number },
): Paging<Output> {
  return {
    cut(output) {
      const place = placeOf(output);
      const pages = 'pages' in place ? place.pages : Math.ceil(place.total / place.page_size);
      return { output, next: place.page < pages ? { page: place.page + 1 } : null };
    },
  };
}

const slice = z.object({
  limit: z.coerce
    .number()
    .int()
    .min(1)
    .max(LIMITS.pageItems)
    .optional()
    .describe(`How many a page holds. With \`page\` alone it is ${DEFAULT_LIMIT}; with neither, the list is whole.`),
  page: z.coerce.number().int().min(1).optional(),
});

type ListKey<Output> = { [Key in keyof Output]: Output[Key] extends unknown[] ? Key : never }[keyof Output];

/**
 * For an operation that answers with a whole list, or holds one under `key`. It stays whole unless a page is asked for:
 * nothing in such a body could tell a script that open questions or tasks were left out.
 */
export function bySlice<Output>(key?: ListKey<NoInfer<Output>>): Paging<Output> {
  return {
    parameters: slice,
    cut(output, search) {
      const asked = slice.safeParse(Object.fromEntries(search));
      if (!asked.success) {
        const next = `Give a page from 1, and a limit from 1 to ${LIMITS.pageItems}.`;
        throw new DeckError('invalid_input', `"${String(asked.error.issues[0]?.path[0])}" is not valid.`, next);
      }
      if (!asked.data.limit && !asked.data.page) return { output, next: null };
      const { limit = DEFAULT_LIMIT, page = 1 } = asked.data;
      const all = (key === undefined ? output : output[key]) as unknown[];
      const items = all.slice((page - 1) * limit, page * limit);
      return {
        output: (key === undefined ? items : { ...output, [key]: items }) as Output,
        next: page * limit < all.length ? { page: page + 1 } : null,
      };
    },
  };
}

/** RFC 8288. From the public address, because behind a proxy the request's own says localhost. */
export function nextLink(address: string, request: Request, changes: Record<string, number | string>): string {
  const { pathname, search } = new URL(request.url);
  const url = new URL(pathname + search, address);
  for (const [name, value] of Object.entries(changes)) url.searchParams.set(name, String(value));
  return `<${url}>; rel="next"`;
}

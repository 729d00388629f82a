import * as z from 'zod';
import type { Api, NextPage } from '@/lib/operations/api';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';

const DEFAULT_LIMIT = 100;

/** What a route with a `list` takes, beside its operation's fields. */
export const pageInput = z.object({
  limit: z.coerce
    .number()
    .int()
    .min(1)
    .max(LIMITS.pageItems)
    .optional()
    .describe(`How many a page holds. With \`page\` alone it is ${DEFAULT_LIMIT}; with neither, the list is whole.`),
  page: z.coerce.number().int().min(1).optional(),
});

/** A list stays whole unless a page is asked for: nothing in its body could tell a script that items were left out. */
export function pageOf(
  { list, nextPage }: Api,
  output: unknown,
  query: URLSearchParams,
): { page: unknown; next: NextPage } {
  if (!list) return { page: output, next: nextPage?.(output, query) ?? null };
  const asked = pageInput.safeParse(Object.fromEntries(query));
  if (!asked.success) {
    const next = `Give a page from 1, and a limit from 1 to ${LIMITS.pageItems}.`;
    throw new DeckError('invalid_input', `"${String(asked.error.issues[0]?.path[0])}" is not valid.`, next);
  }
  if (!asked.data.limit && !asked.data.page) return { page: output, next: null };
  const { limit = DEFAULT_LIMIT, page = 1 } = asked.data;
  const whole = output as Record<string, unknown>;
  const all = (list === true ? output : whole[list]) as unknown[];
  const items = all.slice((page - 1) * limit, page * limit);
  return {
    page: list === true ? items : { ...whole, [list]: items },
    next: page * limit < all.length ? { page: page + 1 } : null,
  };
}

/** RFC 8288. From the public address, because behind a proxy the request's own says localhost. */
export function nextLink(address: string, request: Request, changes: NonNullable<NextPage>): string {
  const { pathname, search } = new URL(request.url);
  const url = new URL(pathname + search, address);
  for (const [name, value] of Object.entries(changes)) url.searchParams.set(name, String(value));
  return `<${url}>; rel="next"`;
}

import * as z from 'zod';
import type { EditOutcome } from '@/lib/engine/hosting/clone-state';
import type { Api, Method, NextPage } from '@/lib/operations/api';
import { callUnchecked } from '@/lib/operations/call';
import { createContext } from '@/lib/operations/context';
import { type Operation, requireRole } from '@/lib/operations/operation';
import { ANYONE, type Role } from '@/lib/operations/roles';
import { authenticate } from '@/lib/server/auth';
import { runtime } from '@/lib/server/runtime';
import { typedQuery } from '@/lib/server/typed-input';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { unique } from '@/lib/system/words';
import { bodyLimitOf, jsonBody, requireKnown } from './request-body';

export const API_ROOT = '/api/v1';

/** One method of one path: how it is answered, and all that the OpenAPI document says of it. */
export interface Route {
  method: Method;
  /** Under `API_ROOT`, as in `/tasks/{id}/claim`. */
  path: string;
  summary: string;
  about?: string | undefined;
  /** The operation that it calls. */
  operation?: string;
  /** `anyone` needs no token. */
  roles: readonly Role[] | 'anyone';
  /** An object that holds the fields of the path, the query and the body. */
  input?: z.ZodType;
  query?: readonly string[];
  body?: readonly string[] | undefined;
  /** Its body may be larger than others. */
  upload?: true | undefined;
  /** The schema of a JSON reply, or the media type of another. */
  output: z.ZodType | string;
  /** It takes `scope`, like `deck --scope`. */
  scoped?: boolean;
  /** A reply links to its next page. */
  paged?: boolean;
  answer(request: Request, params: Record<string, string>): Response | Promise<Response>;
}

export const json = (value: unknown): Response => Response.json(value, { headers: { 'cache-control': 'no-store' } });

export function routeOf(declared: Operation, api: Api): Route {
  const operation = { ...declared, input: api.input ?? declared.input };
  const { name, summary, input, output, upload } = operation;
  const { about, query = [], body, open, list, nextPage, reply, produces = reply ? 'text/plain' : output } = api;
  const [method, path] = api.route.split(' ') as [Method, string];
  const route: Route = {
    method,
    path,
    summary,
    about,
    operation: name,
    roles: open ? 'anyone' : operation.roles,
    input: list ? pageInput.extend(input instanceof z.ZodObject ? input.shape : {}) : input,
    query: list ? [...query, ...Object.keys(pageInput.shape)] : query,
    body,
    upload,
    output: produces,
    // Unless the operation has a scope of its own to take.
    scoped: !open && !query.includes('scope'),
    paged: Boolean(list ?? nextPage),
    answer: (request, params) => callOperation(operation, api, route, request, params),
  };
  return route;
}

async function callOperation(
  operation: Operation,
  api: Api,
  route: Route,
  request: Request,
  params: object,
): Promise<Response> {
  const actor = api.open ? ANYONE : await authenticate(request);
  const search = new URL(request.url).searchParams;
  // An image proxy may add parameters to the address of a badge.
  if (!api.open) requireKnown('parameter', search.keys(), unique([...(route.query ?? []), 'scope']));
  requireRole(operation, actor.role);
  const fields = api.body ? await jsonBody(request, bodyLimitOf(operation)) : {};
  requireKnown('field', Object.keys(fields), api.body ?? []);

  const { env, address, stopping } = runtime();
  const scope = (route.scoped && search.get('scope')) || env.scope;
  const own = new URLSearchParams([...search].filter(([name]) => api.query?.includes(name)));
  const input = { ...typedQuery(own, operation.input), ...fields, ...params };
  const edits: EditOutcome[] = [];
  const onEdit = (edit: EditOutcome): void => void edits.push(edit);
  // The signal ends a long wait when the server stops.
  const context = { ...createContext({ ...env, scope }, actor), remote: true, signal: stopping, onEdit };
  const { page, next } = pageOf(api, await callUnchecked(operation, context, input), search);
  const response = (api.reply ?? json)(page);
  if (next) response.headers.set('link', nextLink(address, request, next));
  for (const { state, commit, url } of edits) response.headers.set('deck-edit', `${state} ${url ?? commit}`);
  return response;
}

const DEFAULT_LIMIT = 100;

/** What a route with a `list` takes, beside its operation's fields. */
const pageInput = z.object({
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
function pageOf({ list, nextPage }: Api, output: unknown, query: URLSearchParams): { page: unknown; next: NextPage } {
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
function nextLink(address: string, request: Request, changes: NonNullable<NextPage>): string {
  const { pathname, search } = new URL(request.url);
  const url = new URL(pathname + search, address);
  for (const [name, value] of Object.entries(changes)) url.searchParams.set(name, String(value));
  return `<${url}>; rel="next"`;
}

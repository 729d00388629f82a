import type * as z from 'zod';
import { callUnchecked } from '@/lib/operations/call';
import { createContext } from '@/lib/operations/context';
import type { Operation } from '@/lib/operations/operation';
import { failureOf, problemResponse } from '@/lib/server/problem';
import { runtime } from '@/lib/server/runtime';
import { authenticate } from './authenticate';
import { jsonBody, requireKnown, typedQuery } from './request-input';

const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'] as const;

type Method = (typeof METHODS)[number];
type Handler = (request: Request, segment: { params: Promise<object> }) => Response | Promise<Response>;
type FieldOf<Input extends z.ZodType> = keyof z.input<Input> & string;

/** The fields that a request may set, besides those in its path. One that is added to the operation stays closed. */
interface Accepts<Input extends z.ZodType> {
  query?: readonly FieldOf<Input>[];
  body?: readonly FieldOf<Input>[];
}

/** A handler that authenticates, calls the operation, and answers with the JSON that the CLI prints, or with `reply`. */
export function endpoint<Input extends z.ZodType, Output extends z.ZodType>(
  operation: Operation<Input, Output>,
  { query = [], body, reply = json }: Accepts<Input> & { reply?: (output: z.output<Output>) => Response } = {},
): Handler {
  return async (request, { params }) => {
    const actor = await authenticate(request);
    const search = new URL(request.url).searchParams;
    requireKnown('parameter', search.keys(), [...new Set([...query, 'scope'])]);
    const fields = body ? await jsonBody(request) : {};
    requireKnown('field', Object.keys(fields), body ?? []);

    const { env } = runtime();
    // As `deck --scope NAME`, unless the operation has a scope of its own to take.
    const ownsScope = query.some((name) => name === 'scope');
    const scope = (!ownsScope && search.get('scope')) || env.scope;
    if (!ownsScope) search.delete('scope');
    const input = { ...typedQuery(search, operation.input), ...fields, ...(await params) };
    return reply(await callUnchecked(operation, { ...createContext({ ...env, scope }, actor), remote: true }, input));
  };
}

/** Needs no sign-in, so it is only for an answer that is the same in every workspace. */
export function openEndpoint(operation: Operation): Handler {
  return async (_, { params }) => {
    const context = createContext(runtime().env, { name: 'anyone', role: 'viewer' });
    return json(await callUnchecked(operation, context, { ...(await params) }));
  };
}

export const json = (value: unknown): Response => Response.json(value, { headers: { 'cache-control': 'no-store' } });

/** A handler for every method, so that each refusal and each failure is problem+json. */
export function route(handlers: Partial<Record<Method, Handler>>): Record<Method, Handler> {
  const allow = Object.keys(handlers).join(', ');
  const wrongMethod: Handler = ({ method }) => {
    const message = `This route does not take ${method}.`;
    return problemResponse({ status: 405, code: 'method_not_allowed', message, next: `Use ${allow}.` }, { allow });
  };
  return everyMethod((method) => handlers[method] ?? wrongMethod);
}

export function everyMethod(handlerOf: (method: Method) => Handler): Record<Method, Handler> {
  const entries = METHODS.map((method) => [method, withProblems(handlerOf(method))]);
  return Object.fromEntries(entries);
}

function withProblems(handler: Handler): Handler {
  return async (request, segment) => {
    try {
      return await handler(request, segment);
    } catch (error) {
      const failure = failureOf(error);
      if (failure) return problemResponse(failure);
      console.error(error);
      const next = 'The output of "deck serve" has the details. Please report them.';
      return problemResponse({ status: 500, code: 'internal', message: 'deck ran into a fault of its own.', next });
    }
  };
}

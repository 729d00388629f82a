import * as z from 'zod';
import type { Delivery } from '@/lib/engine/hosting/ledger';
import { callUnchecked } from '@/lib/operations/call';
import { createContext } from '@/lib/operations/context';
import type { Operation } from '@/lib/operations/operation';
import { requireRole } from '@/lib/operations/permission';
import { ANYONE } from '@/lib/operations/roles';
import { failureOf, problemResponse } from '@/lib/server/problem';
import { runtime } from '@/lib/server/runtime';
import { authenticate } from './authenticate';
import { bodyLimitOf } from './body-limits';
import { nextLink, type Paging } from './paging';
import { jsonBody, requireKnown, typedQuery } from './request-input';
import { described, type Handler, METHODS, type Method, type Spec } from './spec';

type FieldOf<Input extends z.ZodType> = keyof z.input<Input> & string;

/** The fields that a request may set, besides those in its path. One that is added to the operation stays closed. */
interface Accepts<Input extends z.ZodType> {
  query?: readonly FieldOf<Input>[];
  body?: readonly FieldOf<Input>[];
}

interface Answers<Output> {
  /** For the reference: what the operation's summary and schemas leave unsaid. */
  about?: string;
  paging?: Paging<Output>;
  reply?: (output: Output) => Response;
  /** The media type of `reply`, or its schema. */
  produces?: string | z.ZodType;
}

/** A handler that authenticates, calls the operation, and answers with the JSON that the CLI prints, or with `reply`. */
export function endpoint<Input extends z.ZodType, Output extends z.ZodType>(
  operation: Operation<Input, Output>,
  options: Accepts<Input> & Answers<NoInfer<z.output<Output>>> = {},
): Handler {
  const { query = [], body, paging, reply = json } = options;
  const forPaging = Object.keys(paging?.parameters?.shape ?? {});
  // As `deck --scope NAME`, unless the operation has a scope of its own to take.
  const scoped = !query.some((name) => name === 'scope');
  const spec = {
    ...specOf(operation, options),
    ...(paging?.parameters && { input: paging.parameters.extend(shapeOf(operation.input)) }),
    query: [...query, ...forPaging],
    body,
    scoped,
    paged: paging !== undefined,
  };
  return described(spec, async (request, { params }) => {
    const actor = await authenticate(request);
    const search = new URL(request.url).searchParams;
    requireKnown('parameter', search.keys(), [...new Set([...spec.query, 'scope'])]);
    requireRole(operation, actor.role);
    const fields = body ? await jsonBody(request, bodyLimitOf(operation)) : {};
    requireKnown('field', Object.keys(fields), body ?? []);

    const { env, address, stopping } = runtime();
    const scope = (scoped && search.get('scope')) || env.scope;
    const own = new URLSearchParams([...search].filter(([name]) => query.some((known) => known === name)));
    const input = { ...typedQuery(own, operation.input), ...fields, ...(await params) };
    const edits: Delivery[] = [];
    const onEdit = (edit: Delivery): void => void edits.push(edit);
    // The signal ends a long wait when the server stops.
    const context = { ...createContext({ ...env, scope }, actor), remote: true, signal: stopping, onEdit };
    const whole = await callUnchecked(operation, context, input);
    const { output, next } = paging?.cut(whole, search) ?? { output: whole, next: null };
    const response = reply(output);
    if (next) response.headers.set('link', nextLink(address, request, next));
    for (const { state, commit, url } of edits) response.headers.set('deck-edit', `${state} ${url ?? commit}`);
    return response;
  });
}

/** Needs no sign-in, so it is only for an answer that is the same in every workspace, or that a key in the request opens. */
export function openEndpoint<Output extends z.ZodType>(
  operation: Operation<z.ZodType, Output>,
  options: Omit<Answers<z.output<Output>>, 'paging'> & { body?: readonly string[] } = {},
): Handler {
  const { body, reply = json } = options;
  return described({ ...specOf(operation, options), body, roles: 'anyone' }, async (request, { params }) => {
    const fields = body ? await jsonBody(request) : {};
    requireKnown('field', Object.keys(fields), body ?? []);
    const context = { ...createContext(runtime().env, ANYONE), remote: true };
    return reply(await callUnchecked(operation, context, { ...fields, ...(await params) }));
  });
}

function specOf<Output>({ name, summary, roles, input, output, upload }: Operation, answers: Answers<Output>): Spec {
  const { about, reply, produces = reply ? 'text/plain' : output } = answers;
  return { operation: name, summary, about, roles, input, upload, output: produces };
}

const shapeOf = (input: z.ZodType): z.ZodRawShape => (input instanceof z.ZodObject ? input.shape : {});

export const json = (value: unknown): Response => Response.json(value, { headers: { 'cache-control': 'no-store' } });

/** A handler for every method, so that each refusal and each failure is problem+json. */
export function route(handlers: Partial<Record<Method, Handler>>): Record<Method, Handler> {
  const allow = Object.keys(handlers).join(', ');
  const wrongMethod: Handler = ({ method }) => {
    const message = `This route does not take ${method}.`;
    return problemResponse({ status: 405, code: 'method_not_allowed', message, next: `Use ${allow}.` }, { allow });
  };
  return everyMethod((method) => handlers[method] ?? described(null, wrongMethod));
}

export function everyMethod(handlerOf: (method: Method) => Handler): Record<Method, Handler> {
  const entries = METHODS.map((method) => {
    const handler = handlerOf(method);
    return [method, Object.assign(withProblems(handler), { spec: handler.spec })];
  });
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

import { revalidatePath } from 'next/cache';
import { headers } from 'next/headers';
import { redirect } from 'next/navigation';
import { cache } from 'react';
import type * as z from 'zod';
import { call, callUnchecked } from '@/lib/operations/call';
import { type Context, createContext } from '@/lib/operations/context';
import type { Operation } from '@/lib/operations/operation';
import { ANYONE, type Role } from '@/lib/operations/roles';
import { sessionActor } from './auth';
import { PATH_HEADER, signInPath } from './destination';
import { type Failure, failureOf } from './problem';
import { serverContext } from './runtime';
import { typedForm } from './typed-input';

export type { Failure };
export type Loaded<T> = { ok: true; value: T } | { ok: false; error: Failure };

/** The signed-in person's context, one for each request. Without a session it redirects to sign-in. */
export const pageContext = cache(async (): Promise<Context> => {
  const requestHeaders = await headers();
  const actor = await sessionActor(requestHeaders);
  if (!actor) redirect(signInPath(requestHeaders.get(PATH_HEADER)));
  return serverContext(actor);
});

/** Calls an operation for a page. What a user can run into comes back as data, so that the page can show it. */
export async function load<Input extends z.ZodType, Output extends z.ZodType>(
  operation: Operation<Input, Output>,
  input: z.input<Input>,
  scope?: string,
): Promise<Loaded<z.output<Output>>> {
  return toLoaded(call(operation, await contextUnder(scope), input));
}

/**
 * Calls an operation for a server action, with its input or with a form whose fields are named after it, and has the
 * page drawn again. A `formAction` can return the result as it is.
 */
export async function callAndRefresh<Input extends z.ZodType, Output extends z.ZodType>(
  operation: Operation<Input, Output>,
  input: z.input<Input> | FormData,
  scope?: string,
): Promise<Loaded<z.output<Output>>> {
  const given = input instanceof FormData ? typedForm(input, operation.input) : input;
  const result = await toLoaded(callUnchecked(operation, await contextUnder(scope), given));
  if (result.ok) revalidatePath('/', 'layout');
  return result;
}

/** `load` without a session, so only for an operation that a key in its input opens. */
export function loadByKey<Input extends z.ZodType, Output extends z.ZodType>(
  operation: Operation<Input, Output>,
  input: z.input<Input>,
): Promise<Loaded<z.output<Output>>> {
  return toLoaded(call(operation, serverContext(ANYONE), input));
}

/** Whether the signed-in person's role may call it, and so whether its button exists. */
export async function may({ roles }: { roles: readonly Role[] }): Promise<boolean> {
  return roles.includes((await pageContext()).actor.role);
}

/** A page's `generateMetadata`. Here, unlike in the page, Next has decoded the parameters already. */
export function titleFromParams<Name extends string>(titleOf: (params: Record<Name, string>) => string) {
  return async ({ params }: { params: Promise<Record<Name, string>> }) => ({ title: titleOf(await params) });
}

/** As `deck --scope NAME`. */
async function contextUnder(scope: string | undefined): Promise<Context> {
  const context = await pageContext();
  return scope ? createContext({ ...context.env, scope }, context.actor) : context;
}

async function toLoaded<T>(answer: Promise<T>): Promise<Loaded<T>> {
  try {
    return { ok: true, value: await answer };
  } catch (thrown) {
    const error = failureOf(thrown);
    if (!error) throw thrown;
    return { ok: false, error };
  }
}

'use server';

import { cookies, headers } from 'next/headers';
import { redirect } from 'next/navigation';
import { choosePassword, personWithPassword } from '@/lib/operations/accounts/passwords';
import { parseUrl } from '@/lib/server/admission';
import { endSession, linkHolder, signInWithLink, startSession } from '@/lib/server/auth';
import { CLIENT_HEADER } from '@/lib/server/client-address';
import { destinationCookie, localDestination, SIGN_IN } from '@/lib/server/destination';
import { type Failure, failureOf } from '@/lib/server/problem';
import { runtime, serverRecords } from '@/lib/server/runtime';

export interface Refusal {
  error: Failure;
  /** What the form shows again. */
  email: string;
}

const textOf = (form: FormData, name: string): string => String(form.get(name) ?? '');

/** Takes the link's secret, or the whole link as it was pasted. */
export async function signIn(form: FormData): Promise<void> {
  const given = textOf(form, 'token').trim();
  const secret = parseUrl(given)?.searchParams.get('token') ?? given;
  const kind = linkHolder(secret)?.kind;
  if (kind && kind !== 'sign_in') redirect(`${SIGN_IN}?${new URLSearchParams({ token: secret })}`);
  if (!(await signInWithLink(secret, await headers()))) redirect(`${SIGN_IN}?link=spent`);
  await goOn(form);
}

export async function signInWithPassword(_: unknown, form: FormData): Promise<Refusal> {
  const address = (await headers()).get(CLIENT_HEADER) ?? '';
  const given = { email: textOf(form, 'email'), password: textOf(form, 'password'), address };
  return enter(personWithPassword(serverRecords(), given), form);
}

/** Accepts an invitation, or a reset. */
export async function setPassword(_: unknown, form: FormData): Promise<Refusal> {
  return enter(choosePassword(serverRecords(), textOf(form, 'token'), textOf(form, 'password')), form);
}

export async function signOut(): Promise<void> {
  await endSession(await headers());
  redirect(SIGN_IN);
}

async function enter(proven: ReturnType<typeof personWithPassword>, form: FormData): Promise<Refusal> {
  try {
    await startSession((await proven).id, await headers());
  } catch (thrown) {
    const error = failureOf(thrown);
    if (!error) throw thrown;
    return { error, email: textOf(form, 'email') };
  }
  return goOn(form);
}

async function goOn(form: FormData): Promise<never> {
  const jar = await cookies();
  const remembered = destinationCookie(runtime().stateDir);
  const destination = localDestination(textOf(form, 'next') || jar.get(remembered)?.value);
  jar.delete(remembered);
  redirect(destination);
}

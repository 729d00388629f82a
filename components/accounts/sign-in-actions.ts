'use server';

import { cookies, headers } from 'next/headers';
import { redirect } from 'next/navigation';
import { choosePassword, personWithPassword } from '@/lib/operations/accounts/passwords';
import { endSession, linkHolder, signInWithLink, startSession } from '@/lib/server/auth';
import { destinationCookie, localDestination, SIGN_IN } from '@/lib/server/destination';
import { formAction, textField } from '@/lib/server/form';
import { CLIENT_HEADER, parseUrl } from '@/lib/server/request-guard';
import { runtime, serverRecords } from '@/lib/server/runtime';

const WITHOUT_SESSION = { anyone: true };

/** Takes the link's secret, or the whole link as it was pasted. */
export const signIn = formAction(async (form) => {
  const given = textField(form, 'token').trim();
  const secret = parseUrl(given)?.searchParams.get('token') ?? given;
  const kind = linkHolder(secret)?.kind;
  if (kind && kind !== 'sign_in') redirect(`${SIGN_IN}?${new URLSearchParams({ token: secret })}`);
  if (!(await signInWithLink(secret, await headers()))) redirect(`${SIGN_IN}?link=spent`);
  return redirectToDestination(form);
}, WITHOUT_SESSION);

export const signInWithPassword = formAction(async (form) => {
  const address = (await headers()).get(CLIENT_HEADER) ?? '';
  const given = { email: textField(form, 'email'), password: textField(form, 'password'), address };
  return startSessionFor(await personWithPassword(serverRecords(), given), form);
}, WITHOUT_SESSION);

/** Accepts an invitation, or a reset. */
export const setPassword = formAction(
  async (form) =>
    startSessionFor(await choosePassword(serverRecords(), textField(form, 'token'), textField(form, 'password')), form),
  WITHOUT_SESSION,
);

export const signOut = formAction(async () => {
  await endSession(await headers());
  redirect(SIGN_IN);
}, WITHOUT_SESSION);

async function startSessionFor(person: { id: string }, form: FormData): Promise<never> {
  await startSession(person.id, await headers());
  return redirectToDestination(form);
}

async function redirectToDestination(form: FormData): Promise<never> {
  const jar = await cookies();
  const remembered = destinationCookie(runtime().stateDir);
  const destination = localDestination(textField(form, 'next') || jar.get(remembered)?.value);
  jar.delete(remembered);
  redirect(destination);
}

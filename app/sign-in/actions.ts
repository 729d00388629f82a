'use server';

import { cookies, headers } from 'next/headers';
import { redirect } from 'next/navigation';
import { parseUrl } from '@/lib/server/admission';
import { endSession, signInWithLink } from '@/lib/server/auth';
import { destinationCookie, localDestination, SIGN_IN } from '@/lib/server/destination';
import { runtime } from '@/lib/server/runtime';

/** Takes the link's secret, or the whole link as it was pasted. */
export async function signIn(form: FormData): Promise<void> {
  const given = String(form.get('token') ?? '').trim();
  const secret = parseUrl(given)?.searchParams.get('token') ?? given;
  if (!(await signInWithLink(secret, await headers()))) redirect(`${SIGN_IN}?link=spent`);

  const jar = await cookies();
  const remembered = destinationCookie(runtime().stateDir);
  const destination = localDestination(String(form.get('next') ?? '') || jar.get(remembered)?.value);
  jar.delete(remembered);
  redirect(destination);
}

export async function signOut(): Promise<void> {
  await endSession(await headers());
  redirect(SIGN_IN);
}

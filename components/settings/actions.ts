'use server';

import { setLogins } from '@/lib/operations/accounts/logins';
import { changePassword } from '@/lib/operations/accounts/passwords';
import { addPerson, changePerson, passwordLink, removePerson } from '@/lib/operations/accounts/people';
import { createToken, revokeToken } from '@/lib/operations/accounts/tokens';
import type { OutputOf } from '@/lib/operations/operation';
import { act, type Loaded } from '@/lib/server/page';

export interface Answer<T> {
  result: Loaded<T>;
  /** What a refused form shows again. */
  kept?: Record<string, string>;
}

export type Invited = OutputOf<typeof addPerson>;
export type Managed = Invited | OutputOf<typeof changePerson> | OutputOf<typeof removePerson>;

function answer<T>(result: Loaded<T>, form: FormData): Answer<T> {
  if (result.ok) return { result };
  const typed = [...form].filter(([name]) => !name.startsWith('$')).map(([name, value]) => [name, String(value)]);
  return { result, kept: Object.fromEntries(typed) };
}

export async function invite(_: unknown, form: FormData): Promise<Answer<Invited>> {
  return answer(await act(addPerson, form), form);
}

/** One of the buttons of a person's row. */
export async function managePerson(_: unknown, form: FormData): Promise<Loaded<Managed>> {
  if (form.get('move') === 'link') return act(passwordLink, form);
  return form.get('move') === 'remove' ? act(removePerson, form) : act(changePerson, form);
}

export async function saveLogins(_: unknown, form: FormData): Promise<Answer<unknown>> {
  return answer(await act(setLogins, form), form);
}

export async function savePassword(_: unknown, form: FormData): Promise<Loaded<unknown>> {
  return act(changePassword, form);
}

export async function makeToken(_: unknown, form: FormData): Promise<Answer<OutputOf<typeof createToken>>> {
  return answer(await act(createToken, form), form);
}

export async function revoke(_: unknown, form: FormData): Promise<Loaded<unknown>> {
  return act(revokeToken, form);
}

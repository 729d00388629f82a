'use server';

import { setLogins } from '@/lib/operations/accounts/logins';
import { changePassword } from '@/lib/operations/accounts/passwords';
import { addPerson, changePerson, passwordLink, removePerson } from '@/lib/operations/accounts/people';
import { createToken, revokeToken } from '@/lib/operations/accounts/tokens';
import type { OutputOf } from '@/lib/operations/operation';
import { formAction, quietly } from '@/lib/server/form';
import { act } from '@/lib/server/page';

export type Invited = OutputOf<typeof addPerson>;
export type Managed = Invited | OutputOf<typeof changePerson> | OutputOf<typeof removePerson>;

export const invite = formAction((form) => act(addPerson, form));

/** One of the buttons of a person's row. */
export const managePerson = formAction<Managed>((form) => {
  if (form.get('move') === 'link') return act(passwordLink, form);
  return form.get('move') === 'remove' ? act(removePerson, form) : act(changePerson, form);
});

export const saveLogins = formAction((form) => act(setLogins, form));

export const savePassword = formAction((form) => act(changePassword, form));

export const makeToken = formAction((form) => act(createToken, form));

export const revoke = formAction(async (form) => quietly(await act(revokeToken, form)));

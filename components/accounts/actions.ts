'use server';

import { type addPerson, changePerson, passwordLink, removePerson } from '@/lib/operations/accounts/people';
import type { OutputOf } from '@/lib/operations/operation';
import { formAction } from '@/lib/server/form';
import { act } from '@/lib/server/page';

export type Invited = OutputOf<typeof addPerson>;
export type Managed = Invited | OutputOf<typeof changePerson> | OutputOf<typeof removePerson>;

/** One of the buttons of a person's row. */
export const managePerson = formAction<Managed>((form) => {
  if (form.get('move') === 'link') return act(passwordLink, form);
  return form.get('move') === 'remove' ? act(removePerson, form) : act(changePerson, form);
});

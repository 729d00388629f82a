'use server';

import { type addPerson, changePerson, passwordLink, removePerson } from '@/lib/operations/accounts/people';
import type { OutputOf } from '@/lib/operations/operation';
import { formAction } from '@/lib/server/form';
import { callAndRefresh } from '@/lib/server/page';

export type Invited = OutputOf<typeof addPerson>;
export type ManageResult = Invited | OutputOf<typeof changePerson> | OutputOf<typeof removePerson>;

/** One of the buttons of a person's row. */
export const managePerson = formAction<ManageResult>((form) => {
  if (form.get('move') === 'link') return callAndRefresh(passwordLink, form);
  return form.get('move') === 'remove' ? callAndRefresh(removePerson, form) : callAndRefresh(changePerson, form);
});

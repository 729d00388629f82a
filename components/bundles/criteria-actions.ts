'use server';

import { acceptCriterion } from '@/lib/operations/board/accept';
import { formAction, textField, withoutValue } from '@/lib/server/form';
import { callAndRefresh } from '@/lib/server/page';

/** By its text: its number may have come to mean another since the page was drawn. */
export const tick = formAction(async (form) => {
  const withdraw = form.has('withdraw');
  const criterion = textField(form, withdraw ? 'withdraw' : 'accept');
  return withoutValue(await callAndRefresh(acceptCriterion, { id: textField(form, 'id'), criterion, withdraw }));
});

'use server';

import { acceptCriterion } from '@/lib/operations/board/accept';
import { formAction, quietly, typed } from '@/lib/server/form';
import { act } from '@/lib/server/page';

/** By its text: its number may have come to mean another since the page was drawn. */
export const tick = formAction(async (form) => {
  const withdraw = form.has('withdraw');
  const criterion = typed(form, withdraw ? 'withdraw' : 'accept');
  return quietly(await act(acceptCriterion, { id: typed(form, 'id'), criterion, withdraw }));
});

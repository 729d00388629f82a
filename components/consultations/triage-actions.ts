'use server';

import { deferConsultation } from '@/lib/operations/consultations/triage';
import { formAction, quietly, typed, unlessBlank } from '@/lib/server/form';
import { act } from '@/lib/server/page';

export const defer = formAction(async (form) => {
  const result = await act(deferConsultation, {
    id: typed(form, 'id'),
    expect: unlessBlank(typed(form, 'expect')),
    needed_by: typed(form, 'needed_by')
      .split(/[\s,]+/)
      .filter(Boolean),
    to: unlessBlank(typed(form, 'to')),
    // The button is the person's confirmation.
    yes: true,
  });
  return quietly(result);
});

'use server';

import { formAction, typed } from '@/lib/server/form';
import { OPERATION_FIELD } from '@/lib/server/form-reply';
import { act } from '@/lib/server/page';
import { DeckError } from '@/lib/system/errors';

/** Sends a form to the operation that it names, if that one has `form`. */
export const submit = formAction(async (form) => {
  const { OPERATIONS } = await import('@/lib/operations/catalog');
  const operation = OPERATIONS.find((each) => each.form && each.name === typed(form, OPERATION_FIELD));
  if (!operation) throw new DeckError('not_found', 'deck takes no such form.', 'Reload the page, and send it again.');
  return act(operation, form);
});

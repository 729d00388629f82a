'use server';

import { formAction, textField } from '@/lib/server/form';
import { OPERATION_FIELD } from '@/lib/server/form-reply';
import { callAndRefresh } from '@/lib/server/page';
import { DeckError } from '@/lib/system/errors';

/** Sends a form to the operation that it names, if that one has `form`. */
export const submit = formAction(async (form) => {
  const { OPERATIONS } = await import('@/lib/operations/catalog');
  const operation = OPERATIONS.find((each) => each.form && each.name === textField(form, OPERATION_FIELD));
  if (!operation) throw new DeckError('not_found', 'deck takes no such form.', 'Reload the page, and send it again.');
  return callAndRefresh(operation, form);
});

'use server';

import { markUnchanged } from '@/lib/operations/board/no-change';
import { formAction, quietly, typed } from '@/lib/server/form';
import { act } from '@/lib/server/page';

/** A form without a reason takes the mark back. */
export const markNoChange = formAction(async (form) => {
  const reason = form.has('reason') ? typed(form, 'reason') : null;
  return quietly(await act(markUnchanged, { id: typed(form, 'id'), repo: typed(form, 'repo'), reason }));
});

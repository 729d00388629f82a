'use server';

import { createShare, revokeShare } from '@/lib/operations/shares/links';
import { formAction, quietly, typed } from '@/lib/server/form';
import { act } from '@/lib/server/page';

export const shareBundle = formAction((form) =>
  act(createShare, {
    task: typed(form, 'task'),
    note: typed(form, 'note'),
    days: Number(typed(form, 'days')),
    output: form.has('output'),
  }),
);

export const endShare = formAction(async (form) => quietly(await act(revokeShare, form)));

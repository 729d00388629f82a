'use server';

import { revalidatePath } from 'next/cache';
import { redirect } from 'next/navigation';
import { addEdge, removeEdge } from '@/lib/operations/graph/edges';
import { formAction, textField } from '@/lib/server/form';
import { callAndRefresh } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';

export const changeEdge = formAction(async (form) => {
  const field = (name: string): string => textField(form, name);
  const result = await callAndRefresh(field('action') === 'remove' ? removeEdge : addEdge, {
    from: field('from'),
    to: field('to'),
    couple: field('couple') === 'true',
    replace: field('replace') === 'true',
    effect: field('effect'),
  });
  if (result.ok) redirect(hrefs.repo(field('repo'), {}, 'edges'));
  // The preview beside the refusal must be of the file as it is now.
  revalidatePath('/', 'layout');
  return result;
});

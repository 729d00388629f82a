'use server';

import { redirect } from 'next/navigation';
import type { OutputOf } from '@/lib/operations/operation';
import { applyProposal } from '@/lib/operations/proposals/apply';
import { proposeFromHistory } from '@/lib/operations/proposals/draft';
import { formAction, listField, textField, unlessBlank } from '@/lib/server/form';
import { callAndRefresh } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';

export type Applied = OutputOf<typeof applyProposal>;

/** A preview, or with the effect that a preview gave, the write. */
export const apply = formAction<Applied>(async (form) => {
  const effect = unlessBlank(textField(form, 'effect'));
  const chosen = {
    file: textField(form, 'file'),
    items: listField(form, 'item'),
    into: unlessBlank(textField(form, 'into')),
  };
  const done = await callAndRefresh(applyProposal, { ...chosen, effect, yes: effect !== undefined });
  return done.ok && !done.value.written ? { ok: false, value: done.value } : done;
});

export const fromHistory = formAction(async () => {
  const made = await callAndRefresh(proposeFromHistory, {});
  if (!made.ok) return made;
  redirect(hrefs.proposal(made.value.name));
});

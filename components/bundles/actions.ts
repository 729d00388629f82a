'use server';

import { redirect } from 'next/navigation';
import { acceptCriterion } from '@/lib/operations/board/accept';
import { showBundle } from '@/lib/operations/bundles/show';
import { storedBundle } from '@/lib/operations/bundles/stored';
import { waive } from '@/lib/operations/bundles/waivers';
import { formAction, textField, withoutValue } from '@/lib/server/form';
import { callAndRefresh, load } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';

/** A refusal holds the blocker's inputs now. Once told that they changed, a lead may decide on the new ones. */
export const waiveBlocker = formAction<string>(async (form) => {
  const result = await callAndRefresh(waive, form);
  if (result.ok) redirect(hrefs.bundle(result.value.task));
  const now = result.error.code === 'conflict' ? await load(storedBundle, { task: textField(form, 'task') }) : null;
  const blocker = now?.ok ? now.value.verdict.blockers.find(({ id }) => id === form.get('blocker')) : undefined;
  return { ...result, value: blocker?.inputs ?? textField(form, 'inputs') };
});

/** By its text: its number may have come to mean another since the page was drawn. */
export const tickCriterion = formAction(async (form) => {
  const withdraw = form.has('withdraw');
  const criterion = textField(form, withdraw ? 'withdraw' : 'accept');
  return withoutValue(await callAndRefresh(acceptCriterion, { id: textField(form, 'id'), criterion, withdraw }));
});

export const lookUpPulls = formAction(async (form) =>
  withoutValue(await callAndRefresh(showBundle, { task: textField(form, 'task'), pr: true, freshness: 'recent' })),
);

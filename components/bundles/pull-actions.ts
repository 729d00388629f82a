'use server';

import { showBundle } from '@/lib/operations/bundles/show';
import { formAction, textField, withoutValue } from '@/lib/server/form';
import { callAndRefresh } from '@/lib/server/page';

export const lookUpPulls = formAction(async (form) =>
  withoutValue(await callAndRefresh(showBundle, { task: textField(form, 'task'), pr: true, freshness: 'recent' })),
);

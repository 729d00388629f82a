'use server';

import { showBundle } from '@/lib/operations/bundles/show';
import { formAction, quietly, typed } from '@/lib/server/form';
import { act } from '@/lib/server/page';

export const lookUpPulls = formAction(async (form) =>
  quietly(await act(showBundle, { task: typed(form, 'task'), pr: true, freshness: 'recent' })),
);

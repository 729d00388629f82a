'use server';

import { showBundle } from '@/lib/operations/bundles/show';
import { act, type Failure } from '@/lib/server/page';

export async function lookUpPulls(_: Failure | null, form: FormData): Promise<Failure | null> {
  const result = await act(showBundle, { task: String(form.get('task')), pr: true, freshness: 'recent' });
  return result.ok ? null : result.error;
}

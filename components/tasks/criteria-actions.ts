'use server';

import { acceptCriterion } from '@/lib/operations/board/accept';
import { act, type Failure } from '@/lib/server/page';

/** By its text: its number may have come to mean another since the page was drawn. */
export async function tick(_: Failure | null, form: FormData): Promise<Failure | null> {
  const criterion = String(form.get('accept') ?? form.get('withdraw') ?? '').replaceAll('\r\n', '\n');
  const result = await act(acceptCriterion, { id: String(form.get('id')), criterion, withdraw: form.has('withdraw') });
  return result.ok ? null : result.error;
}

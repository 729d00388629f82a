'use server';

import { markUnchanged } from '@/lib/operations/board/no-change';
import { act, type Failure } from '@/lib/server/page';

export interface Refusal {
  error: Failure;
  /** As it was typed. */
  reason: string;
}

/** A form without a reason takes the mark back. */
export async function markNoChange(_: Refusal | null, form: FormData): Promise<Refusal | null> {
  const reason = form.get('reason')?.toString() ?? null;
  const result = await act(markUnchanged, { id: String(form.get('id')), repo: String(form.get('repo')), reason });
  return result.ok ? null : { error: result.error, reason: reason ?? '' };
}

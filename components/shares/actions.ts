'use server';

import type { OutputOf } from '@/lib/operations/operation';
import { createShare, revokeShare } from '@/lib/operations/shares/links';
import { act, type Failure, type Loaded } from '@/lib/server/page';

export interface Sharing {
  result: Loaded<OutputOf<typeof createShare>>;
  /** What a refused form shows again. */
  kept?: { note: string; days: string };
}

export async function shareBundle(_: Sharing | null, form: FormData): Promise<Sharing> {
  const result = await act(createShare, form);
  return result.ok ? { result } : { result, kept: { note: String(form.get('note')), days: String(form.get('days')) } };
}

export async function endShare(_: Failure | null, form: FormData): Promise<Failure | null> {
  const result = await act(revokeShare, form);
  return result.ok ? null : result.error;
}

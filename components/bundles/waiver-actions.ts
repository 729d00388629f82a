'use server';

import { redirect } from 'next/navigation';
import { hrefs } from '@/components/ui/hrefs';
import { storedBundle } from '@/lib/operations/bundles/stored';
import { waive } from '@/lib/operations/bundles/waive';
import { withdrawWaiver } from '@/lib/operations/bundles/withdraw-waiver';
import { act, type Failure, load } from '@/lib/server/page';

export interface Refusal {
  error: Failure;
  /** As it was typed. */
  reason: string;
  /** The blocker's inputs now. Once told that they changed, a lead may decide on the new ones. */
  inputs: string | null;
}

export async function waiveBlocker(_: Refusal | null, form: FormData): Promise<Refusal> {
  const result = await act(waive, form);
  if (result.ok) redirect(hrefs.bundle(result.value.task));
  const now = result.error.code === 'conflict' ? await load(storedBundle, { task: String(form.get('task')) }) : null;
  const blocker = now?.ok ? now.value.verdict.blockers.find(({ id }) => id === form.get('blocker')) : undefined;
  const inputs = blocker?.inputs ?? form.get('inputs')?.toString() ?? null;
  return { error: result.error, reason: String(form.get('reason') ?? ''), inputs };
}

export async function withdraw(_: Failure | null, form: FormData): Promise<Failure | null> {
  const result = await act(withdrawWaiver, form);
  return result.ok ? null : result.error;
}

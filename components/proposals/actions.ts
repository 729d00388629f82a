'use server';

import { redirect } from 'next/navigation';
import { forForm, typed, unlessBlank } from '@/components/questions/typed';
import { hrefs } from '@/components/ui/hrefs';
import type { OutputOf } from '@/lib/operations/operation';
import { applyProposal } from '@/lib/operations/proposals/apply';
import { proposeFromHistory } from '@/lib/operations/proposals/from-history';
import { act, type Failure } from '@/lib/server/page';

export interface ApplyState {
  items: string[];
  into: string | undefined;
  error?: Failure;
  result?: OutputOf<typeof applyProposal>;
}

/** A preview, or with the effect that a preview gave, the write. */
export async function apply(_: ApplyState | null, form: FormData): Promise<ApplyState> {
  const fields = { items: form.getAll('item').map(String), into: unlessBlank(typed(form, 'into')) };
  const effect = unlessBlank(typed(form, 'effect'));
  const done = await act(applyProposal, { ...fields, file: typed(form, 'file'), effect, yes: effect !== undefined });
  return done.ok ? { ...fields, result: done.value } : { ...fields, error: forForm(done.error) };
}

export async function fromHistory(): Promise<Failure> {
  const made = await act(proposeFromHistory, {});
  if (!made.ok) return made.error;
  redirect(hrefs.proposal(made.value.name));
}

'use server';

import { redirect } from 'next/navigation';
import { forForm, typed, unlessBlank } from '@/components/questions/typed';
import { hrefs } from '@/components/ui/hrefs';
import { cancelAdvice } from '@/lib/operations/advisors/cancel';
import { requestAdvice } from '@/lib/operations/advisors/request';
import { act, type Failure, load } from '@/lib/server/page';
import { digest } from '@/lib/system/names';

export interface RequestState {
  executors: string[];
  moderator: string | undefined;
  error?: Failure;
  preview?: { disclosure: string[]; prompt: string; digest: string };
}

/** Shows what would leave the server. It sends only when that is what the person has just seen. */
export async function request(_: RequestState | null, form: FormData): Promise<RequestState> {
  const fields = { executors: form.getAll('executor').map(String), moderator: unlessBlank(typed(form, 'moderator')) };
  const input = {
    ...fields,
    kind: fields.executors.length > 1 ? 'council' : 'ask',
    consultation: typed(form, 'consultation'),
  } as const;
  const planned = await load(requestAdvice, { ...input, show_prompt: true });
  if (!planned.ok) return { ...fields, error: forForm(planned.error) };
  const { disclosure, prompts } = planned.value;
  const preview = { disclosure, prompt: prompts[0]?.prompt ?? '', digest: digest(JSON.stringify(planned.value)) };
  if (typed(form, 'previewed') !== preview.digest) return { ...fields, preview };
  const sent = await act(requestAdvice, { ...input, yes: true });
  if (!sent.ok) return { ...fields, error: forForm(sent.error) };
  redirect(hrefs.question(input.consultation, {}, 'advice'));
}

export async function cancel(_: Failure | null, form: FormData): Promise<Failure | null> {
  const result = await act(cancelAdvice, form);
  return result.ok ? null : result.error;
}

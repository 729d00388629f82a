'use server';

import { redirect } from 'next/navigation';
import { requestAdvice } from '@/lib/operations/advisors/consult';
import { formAction, listField, textField, unlessBlank } from '@/lib/server/form';
import { callAndRefresh, load } from '@/lib/server/page';
import { digest } from '@/lib/system/names';
import { hrefs } from '@/lib/text/hrefs';

interface Preview {
  disclosure: string[];
  prompt: string;
  digest: string;
}

/** Shows what would leave the server. It sends only when that is what the person has just seen. */
export const request = formAction<Preview>(async (form) => {
  const executors = listField(form, 'executor');
  const input = {
    executors,
    moderator: unlessBlank(textField(form, 'moderator')),
    kind: executors.length > 1 ? 'council' : 'ask',
    consultation: textField(form, 'consultation'),
  } as const;
  const planned = await load(requestAdvice, { ...input, show_prompt: true });
  if (!planned.ok) return planned;
  const { disclosure, prompts } = planned.value;
  const preview = { disclosure, prompt: prompts[0]?.prompt ?? '', digest: digest(JSON.stringify(planned.value)) };
  if (textField(form, 'previewed') !== preview.digest) return { ok: false, value: preview };
  const sent = await callAndRefresh(requestAdvice, { ...input, yes: true });
  if (!sent.ok) return sent;
  redirect(hrefs.question(input.consultation, {}, 'advice'));
});

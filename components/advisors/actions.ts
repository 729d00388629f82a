'use server';

import { redirect } from 'next/navigation';
import { requestAdvice } from '@/lib/operations/advisors/consult';
import { formAction, ticked, typed, unlessBlank } from '@/lib/server/form';
import { act, load } from '@/lib/server/page';
import { digest } from '@/lib/system/names';
import { hrefs } from '@/lib/text/hrefs';

interface Preview {
  disclosure: string[];
  prompt: string;
  digest: string;
}

/** Shows what would leave the server. It sends only when that is what the person has just seen. */
export const request = formAction<Preview>(async (form) => {
  const executors = ticked(form, 'executor');
  const input = {
    executors,
    moderator: unlessBlank(typed(form, 'moderator')),
    kind: executors.length > 1 ? 'council' : 'ask',
    consultation: typed(form, 'consultation'),
  } as const;
  const planned = await load(requestAdvice, { ...input, show_prompt: true });
  if (!planned.ok) return planned;
  const { disclosure, prompts } = planned.value;
  const preview = { disclosure, prompt: prompts[0]?.prompt ?? '', digest: digest(JSON.stringify(planned.value)) };
  if (typed(form, 'previewed') !== preview.digest) return { ok: false, value: preview };
  const sent = await act(requestAdvice, { ...input, yes: true });
  if (!sent.ok) return sent;
  redirect(hrefs.question(input.consultation, {}, 'advice'));
});

'use server';

import { randomUUID } from 'node:crypto';
import { revalidatePath } from 'next/cache';
import { showConsultation } from '@/lib/operations/ask/show';
import { delegateConsultation, resolveConsultation, vetoConsultation } from '@/lib/operations/ask/turns';
import { act, type Failure, load } from '@/lib/server/page';
import { typed, unlessBlank } from './typed';

/** What somebody put in for one question. */
export interface Draft {
  /** `option:VALUE`, `delegate`, `own` or nothing. */
  choice: string;
  text: string;
  isVeto: boolean;
  seen: number;
}

export interface Sent {
  /** New for each sending, so that the fields start afresh. */
  key: string;
  saved: number;
  refused: (Draft & { id: string; error: Failure })[];
}

/** Each answer stands alone: one that is refused holds up no other, and comes back as it was typed. */
export async function sendAnswers(_: Sent | null, form: FormData): Promise<Sent> {
  const sent: Sent = { key: randomUUID(), saved: 0, refused: [] };
  for (const id of form.getAll('id').map(String)) {
    const field = (name: string): string => typed(form, `${name}:${id}`);
    const draft = {
      choice: field('choice'),
      text: field('text'),
      isVeto: field('veto') !== '',
      seen: Number(field('seen')),
    };
    const result = await send(id, draft);
    if (result?.ok) sent.saved++;
    if (!result || result.ok) continue;
    // Once they are told what was said meanwhile, they may replace it.
    const now = result.error.code === 'conflict' ? await load(showConsultation, { id }) : null;
    sent.refused.push({ ...draft, id, error: result.error, seen: now?.ok ? now.value.version : draft.seen });
  }
  // Also after a refusal, so that the page shows the answer that came first.
  revalidatePath('/', 'layout');
  return sent;
}

async function send(
  id: string,
  { choice, text, isVeto, seen }: Draft,
): Promise<{ ok: true } | { ok: false; error: Failure } | null> {
  const words = unlessBlank(text);
  if (choice === 'delegate') return act(delegateConsultation, { id, seen, text: words });
  const answer = [choice.match(/^option:(.*)/s)?.[1], words].filter(Boolean).join('\n\n');
  return answer ? act(isVeto ? vetoConsultation : resolveConsultation, { id, seen, text: answer }) : null;
}

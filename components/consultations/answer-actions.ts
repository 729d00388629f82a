'use server';

import { revalidatePath } from 'next/cache';
import { delegateConsultation, resolveConsultation, vetoConsultation } from '@/lib/operations/consultations/reply';
import { showConsultation } from '@/lib/operations/consultations/show';
import { formAction, ticked, typed, unlessBlank } from '@/lib/server/form';
import { inFormWords } from '@/lib/server/form-words';
import { act, type Failure, load } from '@/lib/server/page';

/** What somebody put in for one question. */
interface Draft {
  /** `option:VALUE`, `delegate`, `own` or nothing. */
  choice: string;
  text: string;
  isVeto: boolean;
  seen: number;
}

export interface Sent {
  saved: number;
  refused: { id: string; error: Failure; isVeto: boolean; seen: number }[];
  /** How often this form has saved each answer. With each time its fields start afresh. */
  saves: Record<string, number>;
}

/** Each answer stands alone: one that is refused holds up no other, and stays as it was typed. */
export const sendAnswers = formAction<Sent>(async (form, previous) => {
  const sent: Sent = { saved: 0, refused: [], saves: { ...previous?.saves } };
  const saved: string[] = [];
  for (const id of ticked(form, 'id')) {
    const field = (name: string): string => typed(form, `${name}:${id}`);
    const [isVeto, seen] = [field('veto') !== '', Number(field('seen'))];
    const result = await send(id, { choice: field('choice'), text: field('text'), isVeto, seen });
    if (result && !result.ok) {
      // Once they are told what was said meanwhile, they may replace it.
      const now = result.error.code === 'conflict' ? await load(showConsultation, { id }) : null;
      sent.refused.push({
        id,
        error: inFormWords(result.error, form),
        isVeto,
        seen: now?.ok ? now.value.version : seen,
      });
    } else if (result) {
      sent.saved++;
      sent.saves[id] = (sent.saves[id] ?? 0) + 1;
      saved.push(`choice:${id}`, `text:${id}`);
    }
  }
  // Also after a refusal, so that the page shows the answer that came first.
  revalidatePath('/', 'layout');
  return sent.saved > 0 && sent.refused.length === 0 ? { ok: true, value: sent } : { ok: false, value: sent, saved };
});

async function send(
  id: string,
  { choice, text, isVeto, seen }: Draft,
): Promise<{ ok: true } | { ok: false; error: Failure } | null> {
  const words = unlessBlank(text);
  if (choice === 'delegate') return act(delegateConsultation, { id, seen, text: words });
  const answer = [choice.match(/^option:(.*)/s)?.[1], words].filter(Boolean).join('\n\n');
  return answer ? act(isVeto ? vetoConsultation : resolveConsultation, { id, seen, text: answer }) : null;
}

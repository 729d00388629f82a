'use server';

import { revalidatePath } from 'next/cache';
import { redirect } from 'next/navigation';
import type * as z from 'zod';
import { foldKindSchema } from '@/lib/engine/consultations/fold';
import { foldConsultation } from '@/lib/operations/consultations/fold';
import { delegateConsultation, resolveConsultation, vetoConsultation } from '@/lib/operations/consultations/reply';
import { showConsultation } from '@/lib/operations/consultations/show';
import { judgeStage, showStageSummaries } from '@/lib/operations/consultations/stages';
import { deferConsultation } from '@/lib/operations/consultations/triage';
import { entriesOf, formAction, inFormWords, listField, textField, unlessBlank, withoutValue } from '@/lib/server/form';
import { callAndRefresh, type Failure, load } from '@/lib/server/page';
import { digest } from '@/lib/system/names';
import { hrefs } from '@/lib/text/hrefs';

/** What somebody put in for one question. */
interface TypedAnswer {
  /** `option:VALUE`, `delegate`, `own` or nothing. */
  choice: string;
  text: string;
  isVeto: boolean;
  seen: number;
}

export interface SentAnswers {
  saved: number;
  refused: { id: string; error: Failure; isVeto: boolean; seen: number }[];
  /** How often this form has saved each answer. With each time its fields start afresh. */
  saves: Record<string, number>;
}

/** Each answer stands alone: one that is refused holds up no other, and stays as it was typed. */
export const sendAnswers = formAction<SentAnswers>(async (form, previous) => {
  const sent: SentAnswers = { saved: 0, refused: [], saves: { ...previous?.saves } };
  const saved: string[] = [];
  for (const id of listField(form, 'id')) {
    const field = (name: string): string => textField(form, `${name}:${id}`);
    const [isVeto, seen] = [field('veto') !== '', Number(field('seen'))];
    const result = await sendAnswer(id, { choice: field('choice'), text: field('text'), isVeto, seen });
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

async function sendAnswer(
  id: string,
  { choice, text, isVeto, seen }: TypedAnswer,
): Promise<{ ok: true } | { ok: false; error: Failure } | null> {
  const words = unlessBlank(text);
  if (choice === 'delegate') return callAndRefresh(delegateConsultation, { id, seen, text: words });
  const answer = [choice.match(/^option:(.*)/s)?.[1], words].filter(Boolean).join('\n\n');
  return answer ? callAndRefresh(isVeto ? vetoConsultation : resolveConsultation, { id, seen, text: answer }) : null;
}

export type FoldFields = Record<string, string>;

interface FoldPreview {
  diff: string;
  digest: string;
  isOutdated: boolean;
}

/** Previews the fold. It writes only when the diff is the one that the person has just seen. */
export const fold = formAction<FoldPreview>(async (form) => {
  const fields = Object.fromEntries(entriesOf(form));
  const request = foldRequestOf(fields);
  const planned = await load(foldConsultation, { ...request, dry_run: true });
  if (!planned.ok) return planned;
  const { id, diff, pack } = planned.value;
  const preview = { diff, digest: digest(`${pack}\n${diff}`), isOutdated: fields.previewed !== undefined };
  if (fields.previewed !== preview.digest) return { ok: false, value: preview };
  const written = await callAndRefresh(foldConsultation, request);
  if (!written.ok) return written;
  redirect(hrefs.question(id));
});

/** Field by field, so that a form can name a pack and never a folder. */
function foldRequestOf(fields: FoldFields): z.input<typeof foldConsultation.input> {
  const given = (name: string): string | undefined => unlessBlank(fields[name]);
  const rows = Object.keys(fields).flatMap((name) => {
    const value = name.startsWith('value:') && given(name);
    return value ? [{ value, impact: given(name.replace('value', 'impact')) }] : [];
  });
  return {
    id: fields.id ?? '',
    as: foldKindSchema.catch('rule').parse(fields.as),
    into: fields.into ?? '',
    again: fields.again !== undefined,
    ...Object.fromEntries(
      ['title', 'name', 'text', 'command', 'from_level', 'group', 'default', 'header'].map((name) => [
        name,
        given(name),
      ]),
    ),
    paths: (fields.paths ?? '').split('\n').flatMap((line) => unlessBlank(line) ?? []),
    values: rows.map(({ value }) => value),
    impact: Object.fromEntries(rows.flatMap(({ value, impact }) => (impact ? [[value, impact]] : []))),
  };
}

/** Replies with the version of the summary that the page shows from now on. */
export const judge = formAction<string>(async (form) => {
  const [task, stage, seen] = [textField(form, 'task'), textField(form, 'stage'), textField(form, 'seen')];
  const result = await callAndRefresh(judgeStage, form);
  const now = result.ok ? result : await load(showStageSummaries, { task });
  revalidatePath('/', 'layout');
  const version = now.ok ? now.value.summaries.find((summary) => summary.stage === stage)?.version : undefined;
  return { ...result, value: version ?? seen };
});

export const defer = formAction(async (form) => {
  const result = await callAndRefresh(deferConsultation, {
    id: textField(form, 'id'),
    expect: unlessBlank(textField(form, 'expect')),
    needed_by: textField(form, 'needed_by')
      .split(/[\s,]+/)
      .filter(Boolean),
    to: unlessBlank(textField(form, 'to')),
    // The button is the person's confirmation.
    yes: true,
  });
  return withoutValue(result);
});

'use server';

import { revalidatePath } from 'next/cache';
import { judgeStage, setRoute, showCourse } from '@/lib/operations/ask/course';
import { act, type Failure, load } from '@/lib/server/page';
import { typed } from './typed';

export interface Judged {
  error: Failure | null;
  /** As it was typed, after a refusal. */
  text: string;
  /** The version of the summary that the page shows from now on. */
  seen: string;
}

export async function judge(_: Judged | null, form: FormData): Promise<Judged> {
  const [task, stage, text, seen] = [
    typed(form, 'task'),
    typed(form, 'stage'),
    typed(form, 'text'),
    typed(form, 'seen'),
  ];
  if (!text.trim()) form.delete('text');
  const result = await act(judgeStage, form);
  const now = result.ok ? result : await load(showCourse, { task });
  revalidatePath('/', 'layout');
  const version = now.ok ? now.value.summaries.find((summary) => summary.stage === stage)?.version : undefined;
  return { error: result.ok ? null : result.error, text: result.ok ? '' : text, seen: version ?? seen };
}

export async function switchRoute(_: Failure | null, form: FormData): Promise<Failure | null> {
  const result = await act(setRoute, form);
  return result.ok ? null : result.error;
}

'use server';

import { revalidatePath } from 'next/cache';
import { judgeStage, showStageSummaries } from '@/lib/operations/consultations/stages';
import { formAction, typed } from '@/lib/server/form';
import { act, load } from '@/lib/server/page';

/** Replies with the version of the summary that the page shows from now on. */
export const judge = formAction<string>(async (form) => {
  const [task, stage, seen] = [typed(form, 'task'), typed(form, 'stage'), typed(form, 'seen')];
  const result = await act(judgeStage, form);
  const now = result.ok ? result : await load(showStageSummaries, { task });
  revalidatePath('/', 'layout');
  const version = now.ok ? now.value.summaries.find((summary) => summary.stage === stage)?.version : undefined;
  return { ...result, value: version ?? seen };
});

'use server';

import { redirect } from 'next/navigation';
import { newBoardTask } from '@/lib/operations/board/new';
import { formAction, ticked, typed, unlessBlank } from '@/lib/server/form';
import { act } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';

export const addTask = formAction(async (form) => {
  const items = (name: string, separator: string): string[] =>
    typed(form, name)
      .split(separator)
      .flatMap((item) => item.trim() || []);
  const draft = {
    title: typed(form, 'title'),
    id: unlessBlank(typed(form, 'id')),
    body: typed(form, 'body'),
    repos: ticked(form, 'repos'),
    // A pasted list keeps its text and loses its bullets.
    acceptance: items('acceptance', '\n').map((line) => line.replace(/^[-*]\s+(\[[ xX]\]\s+)?/, '')),
    depends_on: items('depends_on', ','),
    to: typed(form, 'to') || undefined,
    exclusive: form.has('exclusive'),
  };
  const result = await act(newBoardTask, { ...draft, yes: true }, typed(form, 'scope'));
  if (!result.ok) return result;
  redirect(hrefs.task(result.value.task.id));
});

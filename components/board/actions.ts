'use server';

import { redirect } from 'next/navigation';
import { sharingNote } from '@/lib/engine/board/sharing';
import { claimTask, releaseTask } from '@/lib/operations/board/claim';
import { finishTask } from '@/lib/operations/board/done';
import { newBoardTask } from '@/lib/operations/board/new';
import { formAction, listField, textField, unlessBlank } from '@/lib/server/form';
import { callAndRefresh } from '@/lib/server/page';
import { listOf } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';

/** What came of a claim, a release or a close. */
export interface TaskActionResult {
  title: string;
  warnings: string[];
  note: string;
}

const COLLISIONS_NAMED = 5;

/** The button that was pressed is named for its action, and has the task as its value. Pressing it is the confirmation. */
export const runTaskAction = formAction<TaskActionResult>(async (form) => {
  const id = String(form.get('claim') ?? form.get('release') ?? form.get('done') ?? '');
  const repos = listField(form, 'repos');
  const request = { id, yes: true, ...(form.has('force') ? { force: true, why: textField(form, 'why') } : {}) };
  const succeeded = (title: string, warnings: string[] = [], note = '') =>
    ({ ok: true, value: { title, warnings, note } }) as const;

  if (form.has('release')) {
    const result = await callAndRefresh(releaseTask, request);
    return result.ok ? succeeded(`${id} is released.`) : result;
  }
  if (form.has('done')) {
    const result = await callAndRefresh(finishTask, request);
    if (!result.ok) return result;
    const { already, overridden } = result.value;
    if (already) return succeeded(`${id} was done already.`);
    return succeeded(overridden.length > 0 ? `${id} was closed by force.` : `${id} is done.`, overridden.slice(0, 1));
  }
  if (form.has('needs_repos') && repos.length === 0) {
    const next = 'Tick at least one, so that deck can tell what it collides with.';
    return { ok: false, error: { code: 'invalid_input', message: `Which repositories does ${id} change?`, next } };
  }
  const result = await callAndRefresh(claimTask, { ...request, repos, freshness: 'recent' });
  if (!result.ok) return result;
  const { collisions, shared, waits_for, partial } = result.value;
  const unnamed = collisions.length - COLLISIONS_NAMED;
  return succeeded(
    `You hold ${id}.`,
    [
      ...collisions
        .slice(0, COLLISIONS_NAMED)
        .map(({ task, holder, reason }) => `It collides with ${task}, which ${holder ?? 'somebody'} holds: ${reason}.`),
      ...(unnamed > 0 ? [`It collides with ${unnamed} more.`] : []),
      ...(waits_for.length > 0 ? [`It waits for ${listOf(waits_for)}.`] : []),
      ...(partial ? ['Part of the board could not be read, so it may collide with more.'] : []),
    ],
    sharingNote(shared, 'It'),
  );
});

export const addTask = formAction(async (form) => {
  const items = (name: string, separator: string): string[] =>
    textField(form, name)
      .split(separator)
      .flatMap((item) => item.trim() || []);
  const draft = {
    title: textField(form, 'title'),
    id: unlessBlank(textField(form, 'id')),
    body: textField(form, 'body'),
    repos: listField(form, 'repos'),
    // A pasted list keeps its text and loses its bullets.
    acceptance: items('acceptance', '\n').map((line) => line.replace(/^[-*]\s+(\[[ xX]\]\s+)?/, '')),
    depends_on: items('depends_on', ','),
    to: textField(form, 'to') || undefined,
    exclusive: form.has('exclusive'),
  };
  const result = await callAndRefresh(newBoardTask, { ...draft, yes: true }, textField(form, 'scope'));
  if (!result.ok) return result;
  redirect(hrefs.task(result.value.task.id));
});

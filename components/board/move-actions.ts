'use server';

import { claimTask } from '@/lib/operations/board/claim';
import { finishTask } from '@/lib/operations/board/done';
import { releaseTask } from '@/lib/operations/board/release';
import { act, type Failure } from '@/lib/server/page';
import { listOf } from '@/lib/system/words';

/** What came of a claim, a release or a close. A refusal keeps what was typed. */
export type Moved =
  | { ok: true; id: string; title: string; warnings: string[] }
  | { ok: false; id: string; error: Failure; why: string; repos: string[] };

const COLLISIONS_NAMED = 5;

/** The button that was pressed is named for its move, and has the task as its value. Pressing it is the confirmation. */
export async function move(_: Moved | null, form: FormData): Promise<Moved> {
  const id = String(form.get('claim') ?? form.get('release') ?? form.get('done') ?? '');
  const why = String(form.get('why') ?? '');
  const repos = form.getAll('repos').map(String);
  const request = { id, yes: true, ...(form.has('force') ? { force: true, why } : {}) };
  const refused = (error: Failure): Moved => ({ ok: false, id, error, why, repos });
  const moved = (title: string, warnings: string[] = []): Moved => ({ ok: true, id, title, warnings });

  if (form.has('release')) {
    const result = await act(releaseTask, request);
    return result.ok ? moved(`${id} is released.`) : refused(result.error);
  }
  if (form.has('done')) {
    const result = await act(finishTask, request);
    if (!result.ok) return refused(result.error);
    const { already, overridden } = result.value;
    if (already) return moved(`${id} was done already.`);
    return moved(overridden.length > 0 ? `${id} was closed by force.` : `${id} is done.`, overridden.slice(0, 1));
  }
  if (form.has('needs_repos') && repos.length === 0) {
    const next = 'Tick at least one, so that deck can tell what it collides with.';
    return refused({ code: 'invalid_input', message: `Which repositories does ${id} change?`, next });
  }
  const result = await act(claimTask, { ...request, repos, freshness: 'recent' });
  if (!result.ok) return refused(result.error);
  const { collisions, waits_for, partial } = result.value;
  const unnamed = collisions.length - COLLISIONS_NAMED;
  return moved(`You hold ${id}.`, [
    ...collisions
      .slice(0, COLLISIONS_NAMED)
      .map(({ task, holder, reason }) => `It collides with ${task}, which ${holder ?? 'somebody'} holds: ${reason}.`),
    ...(unnamed > 0 ? [`It collides with ${unnamed} more.`] : []),
    ...(waits_for.length > 0 ? [`It waits for ${listOf(waits_for)}.`] : []),
    ...(partial ? ['Part of the board could not be read, so it may collide with more.'] : []),
  ]);
}

import { hasRecordsOf } from '@/db/queries/board';
import { hasRuns } from '@/db/queries/runs';
import { TaskFinder } from '@/lib/engine/board/finder';
import { tasksCheckedOut } from '@/lib/engine/change/current-task';
import { NO_SESSION } from '@/lib/engine/change/task-names';
import { frozenBundle } from '@/lib/operations/bundles/freeze';
import { collectReports } from '@/lib/operations/bundles/refresh';
import type { Context } from '@/lib/operations/context';
import { callingGate, canonicalTaskId, currentTask } from '@/lib/operations/shared/task-id';
import { DeckError, isDeckError } from '@/lib/system/errors';
import { listOf } from '@/lib/system/words';

/** What is meant to block needs a bundle that can still be blocked. */
export async function requireInFlight(context: Context, task: string | null): Promise<void> {
  if (task === null)
    throw new DeckError('invalid_input', 'A blocking question with no task would block nothing.', 'Name its task.');
  if (frozenBundle(await context.records(), context.knowledge, task))
    throw new DeckError(
      'conflict',
      `${task} is finished, so nothing can block it.`,
      'Reopen it, or name another task.',
    );
}

/** The task of a question or a stage that names none. A `DECK_SESSION` that is no task itself gives way to the one that the branch names. */
export async function defaultTask(context: Context): Promise<string> {
  const { knowledge, env } = context;
  const current = await currentTask(context);
  if (!env.vars.DECK_SESSION || env.pinned || (await callingGate(context))) return current;
  const known = new TaskFinder(knowledge).knownIds();
  if (known.includes(current)) return current;
  const [only, other] = await tasksCheckedOut(knowledge, known);
  if (!only || other || !only.isNamed) return current;
  return hasRuns(await context.records(), current) ? current : canonicalTaskId(context, only.task);
}

/** The same for what is meant to block. A session that nobody named is no sign of which work has to wait. */
export async function taskToBlock(context: Context): Promise<string> {
  const { knowledge, env } = context;
  const task = await defaultTask(context);
  if (task !== knowledge.session || env.vars.DECK_SESSION) return task;
  const found = env.pinned ? [] : await tasksCheckedOut(knowledge, new TaskFinder(knowledge).knownIds());
  if (found.length < 2 && task !== NO_SESSION && hasRecordsOf(await context.records(), task)) return task;
  const why = found.length > 1 ? `${listOf(found.map((each) => each.task))} are checked out` : 'No task is checked out';
  throw new DeckError(
    'invalid_input',
    `${why}, so with no task named this would block nothing.`,
    'Name the task with --task.',
  );
}

/** Records which commits a task has, so that what blocks it still holds them when they go by another name. */
export async function recordTaskCommits(context: Context, task: string): Promise<void> {
  await collectReports(context, task).catch((error: unknown) => {
    // It is filed, and blocks by name all the same.
    if (!isDeckError(error)) throw error;
  });
}

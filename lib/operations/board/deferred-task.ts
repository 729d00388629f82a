import { quote } from 'shlex';
import { reportsOfTask } from '@/db/queries/bundles';
import { editTask } from '@/lib/engine/board/edit-tasks-file';
import { DONE, isDone, OPEN, type Task } from '@/lib/engine/board/task';
import type { ConsultationView } from '@/lib/engine/consultations/consultation';
import type { Context } from '@/lib/operations/context';
import {
  boardFileOf,
  cacheTicket,
  openTicket,
  requireBoardWrites,
  requireLiveTask,
  withBoardLock,
} from '@/lib/operations/shared/board-writes';
import { ConsultationStore } from '@/lib/operations/shared/consultation-store';
import { explainSystemError, isDeckError } from '@/lib/system/errors';

/** Gives the question that a task was made of, unless the task has gained commits or criteria of its own. */
export async function deferredQuestionFinder(context: Context): Promise<(task: Task) => ConsultationView | undefined> {
  const [db, store] = [await context.records(), await ConsultationStore.of(context)];
  const deferred = store.all().filter(({ deferred_to }) => deferred_to !== null);
  return ({ id, acceptance }) => {
    const question = deferred.find(({ deferred_to }) => deferred_to === id);
    if (!question || !acceptance.every((criterion) => criterion.includes(question.id))) return undefined;
    return [...reportsOfTask(db, id).values()].some(({ commits }) => commits.length > 0) ? undefined : question;
  };
}

export const deferredQuestionOf = async (context: Context, task: Task): Promise<ConsultationView | undefined> =>
  (await deferredQuestionFinder(context))(task);

/** It has no code, so the answer is all that it needs. Call with the board's lock held. */
export async function closeAnswered(context: Context, task: Task): Promise<void> {
  const [tracked, file] = [await openTicket(context, task), boardFileOf(context, task)];
  if (tracked?.tracker.close)
    await cacheTicket(context, tracked.source, await tracked.tracker.close(tracked.ticket.id));
  if (file) await editTask(file, task.id, ({ acceptance }) => ({ status: DONE, accepted: acceptance }));
}

/** Brings a deferred question's task in line with it. The answer is kept, whatever becomes of the board. */
export async function syncDeferredTask(context: Context, { deferred_to: id, status }: ConsultationView): Promise<void> {
  if (!id) return;
  const isAnswered = status === 'resolved';
  try {
    await withBoardLock(context, async () => {
      const task = await requireLiveTask(context, id);
      if (isDone(task) === isAnswered) return;
      if (!(await deferredQuestionOf(context, task))) {
        const message = `${id} stays open, because it has commits or criteria of its own.`;
        if (isAnswered)
          context.knowledge.warnings.push({ message, next: `Finish it with "deck board done ${quote(id)}".` });
        return;
      }
      // Whoever deferred it has agreed to a task that ends with the answer.
      requireBoardWrites(context, true, id);
      const file = task.tracker ? null : boardFileOf(context, task);
      if (isAnswered) await closeAnswered(context, task);
      else if (file) await editTask(file, id, () => ({ status: OPEN, accepted: null }));
      else context.knowledge.warnings.push({ message: `${id} is closed, and has no answer now.`, next: REOPEN });
    });
  } catch (thrown) {
    const error = explainSystemError(thrown);
    if (!isDeckError(error)) throw error;
    if (error.code === 'not_found') return;
    context.knowledge.warnings.push({
      message: `${id} could not be ${isAnswered ? 'closed' : 'reopened'}. ${error.message}`,
      next: isAnswered ? `Then run "deck board done ${quote(id)}".` : REOPEN,
    });
  }
}

const REOPEN = 'Reopen it on its board.';

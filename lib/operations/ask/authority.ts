import { taskNotes } from '@/db/queries/tasks';
import { TaskFinder } from '@/lib/engine/board/finder';
import { isSamePerson } from '@/lib/engine/board/task';
import { isHolder } from '@/lib/operations/board/hold';
import { isLead } from '@/lib/operations/board/writing';
import type { Context } from '@/lib/operations/context';
import { DeckError } from '@/lib/system/errors';

interface Matter {
  task: string | null;
  owner?: string | null;
}

/** A lead answers anything. A member answers what names them, and on a task that they hold what names nobody else. */
export async function mayAnswer(context: Context, { task, owner }: Matter): Promise<boolean> {
  const { actor, knowledge } = context;
  if (isLead(context)) return true;
  if (actor.role !== 'member') return false;
  if (owner) return isSamePerson(owner, actor.name);
  if (!task) return false;
  const db = await context.records();
  const onBoard = new TaskFinder(knowledge).find(task, taskNotes(db, task)).task;
  return onBoard !== null && isHolder(context, db, onBoard);
}

export async function requireMayAnswer(context: Context, matter: Matter): Promise<void> {
  if (await mayAnswer(context, matter)) return;
  const whose = matter.owner ?? (matter.task ? `the holder of ${matter.task}` : null);
  throw new DeckError('forbidden', `This is for ${whose ? `${whose} or ` : ''}a lead to say.`, 'Send them the link.');
}

import type { Db } from '@/db/open';
import { actsOn } from '@/db/queries/tasks';
import { isSamePerson } from '@/lib/engine/board/task';
import type { Context } from '@/lib/operations/context';
import { isLead } from '@/lib/operations/shared/board-writes';
import { DeckError } from '@/lib/system/errors';

/** A person takes back or replaces their own word. Another's needs a lead. */
export function requireOwnWord(context: Context, author: string, did: string): void {
  if (isLead(context) || isSamePerson(author, context.actor.name)) return;
  throw new DeckError('forbidden', `${author} ${did}, and only they or a lead can take that back.`, 'Ask one of them.');
}

/** Once a lead has withdrawn another's acceptance, the criterion is a lead's to accept. */
export function requireMayAccept(context: Context, db: Db, task: string, criterion: string): void {
  if (isLead(context)) return;
  const last = actsOn(db, task, 'board.accept').find(({ detail }) => detail.criterion === criterion);
  const from = last?.detail.withdrawn_from;
  if (!last || typeof from !== 'string' || isSamePerson(from, last.actor)) return;

  throw new DeckError(
    'forbidden',
    `${last.actor} withdrew the acceptance of "${criterion}", and only a lead undoes what a lead decided.`,
    'Ask a lead to accept it.',
  );
}

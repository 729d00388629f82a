import * as z from 'zod';
import { acceptancesOf, addAcceptance, removeAcceptance } from '@/db/queries/tasks';
import { clause } from '@/lib/engine/activity/wording';
import { requireCriterion } from '@/lib/engine/board/criteria';
import { isDone } from '@/lib/engine/board/task';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { requireTask } from '@/lib/operations/shared/board';
import { DeckError } from '@/lib/system/errors';
import { requireMayAccept, requireOwnWord } from './authorship';
import { shown, shownTaskSchema } from './show';

export const acceptCriterion = defineOperation({
  name: 'board.accept',
  summary: 'Record that a person found one criterion met, or take that back',
  roles: MAY.judge,
  action: 'accept a criterion, or take that back',
  runs: 'records',
  input: z.object({ id: taskInput, criterion: z.string().max(4000), withdraw: z.boolean().default(false) }),
  output: z.object({ criterion: z.string(), withdrawn_from: z.string().nullable(), task: shownTaskSchema }),
  api: { route: 'POST /tasks/{id}/accept', about: 'As `deck board accept`.', body: ['criterion', 'withdraw'] },
  audit: {
    intent: ({ id, withdraw }) => ({ task: id, subject: id, detail: { withdraw } }),
    outcome: ({ criterion, withdrawn_from }) => ({ criterion, withdrawn_from }),
  },
  wording: {
    verb: ['mark', 'marked'],
    object: ({ subject: id, get }) =>
      `${clause('“', get('criterion'), '”') || 'a criterion'} of ${id} as ${get('withdraw') && 'no longer '}accepted`,
    about: 'task',
  },
  async run(context, { id, criterion: given, withdraw }) {
    const task = await requireTask(context, id, 'live');
    if (isDone(task)) throw new DeckError('conflict', `${id} is done.`, 'Reopen it on its board first.');
    const criterion = requireCriterion(task, given);
    const db = await context.records();
    const author = acceptancesOf(db, id).find((each) => each.criterion === criterion)?.actor;
    if (withdraw) {
      if (!author)
        throw new DeckError('conflict', `Nobody has accepted "${criterion}".`, 'There is nothing to withdraw.');
      requireOwnWord(context, author, `accepted "${criterion}"`);
      removeAcceptance(db, id, criterion);
    } else if (!author) {
      requireMayAccept(context, db, id, criterion);
      addAcceptance(db, id, criterion, context.actor.name);
    }
    return {
      criterion,
      withdrawn_from: (withdraw && author) || null,
      task: await shown(context, await requireTask(context, id)),
    };
  },
});

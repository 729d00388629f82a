import * as z from 'zod';
import type { Db } from '@/db/open';
import {
  acceptancesOf,
  addAcceptance,
  auditRowsOfTask,
  putUnchangedRepo,
  removeAcceptance,
  removeUnchangedRepo,
  unchangedReposOf,
} from '@/db/queries/board';
import { clause } from '@/lib/engine/activity/wording';
import { isDone, isSamePerson, requireCriterion } from '@/lib/engine/board/task';
import { requireRepo } from '@/lib/engine/workspace/workspace';
import { showBundle } from '@/lib/operations/bundles/show';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { reasonInput, taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { requireTask } from '@/lib/operations/shared/board';
import { isLead } from '@/lib/operations/shared/board-writes';
import { DeckError } from '@/lib/system/errors';
import { listOf } from '@/lib/system/words';
import { taskDetail, taskDetailSchema } from './show';

export const acceptCriterion = defineOperation({
  name: 'board.accept',
  summary: 'Record that a person found one criterion met, or take that back',
  roles: MAY.judge,
  action: 'accept a criterion, or take that back',
  runs: 'records',
  input: z.object({ id: taskInput, criterion: z.string().max(4000), withdraw: z.boolean().default(false) }),
  output: z.object({ criterion: z.string(), withdrawn_from: z.string().nullable(), task: taskDetailSchema }),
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
      requireAuthorOrLead(context, author, `accepted "${criterion}"`);
      removeAcceptance(db, id, criterion);
    } else if (!author) {
      requireMayAccept(context, db, id, criterion);
      addAcceptance(db, id, criterion, context.actor.name);
    }
    return {
      criterion,
      withdrawn_from: (withdraw && author) || null,
      task: await taskDetail(context, await requireTask(context, id)),
    };
  },
});

export const markUnchanged = defineOperation({
  name: 'board.no_change',
  summary:
    'Record that a reached repository needs no change; without a reason, take that back. Its gates are still required',
  roles: MAY.judge,
  action: 'say that a repository needs no change',
  runs: 'records',
  input: z.object({ id: taskInput, repo: z.string(), reason: reasonInput.nullable() }),
  output: z.object({ id: z.string(), repo: z.string(), reason: z.string().nullable() }),
  api: {
    route: 'POST /tasks/{id}/no-change',
    about: 'As `deck board no-change`; a `null` reason takes it back.',
    body: ['repo', 'reason'],
  },
  form: true,
  audit: { intent: ({ id, repo, reason }) => ({ task: id, subject: repo, detail: { reason } }) },
  wording: {
    verb: ['mark', 'marked'],
    object: (act) =>
      `${act.subject} as ${act.get('reason') ? 'needing no change' : 'open to change again'} for ${act.task}`,
    about: 'bundle',
  },
  async run(context, { id, repo, reason }) {
    requireRepo(context.knowledge.workspace, repo);
    const { change, frozen } = await call(showBundle, context, { task: id });
    if (frozen) throw new DeckError('conflict', `The bundle of ${id} is frozen.`, 'Reopen the task first.');
    const db = await context.records();
    const earlier = unchangedReposOf(db, id).find((each) => each.repo === repo);
    if (earlier) requireAuthorOrLead(context, earlier.actor, `found that ${repo} needs no change`);
    if (reason === null) {
      if (!removeUnchangedRepo(db, id, repo))
        throw new DeckError('not_found', `${repo} is not marked for ${id}.`, 'There is nothing to withdraw.');
    } else if (change.untouched.includes(repo)) {
      putUnchangedRepo(db, id, repo, reason, context.actor.name);
    } else {
      const why = change.touched.includes(repo) ? `${id} has commits in ${repo}.` : `${id} does not reach ${repo}.`;
      throw new DeckError('refused', why, `Reached and unchanged: ${listOf(change.untouched, 12) || 'none'}.`);
    }
    return { id, repo, reason };
  },
});

/** A person takes back or replaces their own word. Another's needs a lead. */
function requireAuthorOrLead(context: Context, author: string, did: string): void {
  if (isLead(context) || isSamePerson(author, context.actor.name)) return;
  throw new DeckError('forbidden', `${author} ${did}, and only they or a lead can take that back.`, 'Ask one of them.');
}

/** Once a lead has withdrawn another's acceptance, the criterion is a lead's to accept. */
export function requireMayAccept(context: Context, db: Db, task: string, criterion: string): void {
  if (isLead(context)) return;
  const last = auditRowsOfTask(db, task, 'board.accept').find(({ detail }) => detail.criterion === criterion);
  const from = last?.detail.withdrawn_from;
  if (!last || typeof from !== 'string' || isSamePerson(from, last.actor)) return;

  throw new DeckError(
    'forbidden',
    `${last.actor} withdrew the acceptance of "${criterion}", and only a lead undoes what a lead decided.`,
    'Ask a lead to accept it.',
  );
}

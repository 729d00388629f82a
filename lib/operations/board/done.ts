import { quote } from 'shlex';
import * as z from 'zod';
import { addAcceptance } from '@/db/queries/board';
import { findFrozen, putFrozen, removeFrozen } from '@/db/queries/bundles';
import { editTask } from '@/lib/engine/board/edit-tasks-file';
import { DONE, isDone, isSamePerson, requireCriterion, type Task, taskSchema } from '@/lib/engine/board/task';
import { closedAfterMerge, freezeBundle, withTaskAsOf } from '@/lib/engine/bundles/frozen';
import type { Bundle } from '@/lib/engine/bundles/schema';
import { collectReports } from '@/lib/operations/bundles/refresh';
import { showBundle } from '@/lib/operations/bundles/show';
import { liveBundle } from '@/lib/operations/bundles/stored';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { reasonInput, taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY, signatureOf } from '@/lib/operations/roles';
import { requireTask } from '@/lib/operations/shared/board';
import {
  boardFileOf,
  cacheTicket,
  heldByError,
  isLead,
  openTicket,
  requireBoardFile,
  requireBoardWrites,
  requireLiveTask,
  requireMayForce,
  type TrackedTicket,
  withBoardLock,
  writeFlags,
} from '@/lib/operations/shared/board-writes';
import { DeckError } from '@/lib/system/errors';
import { oneLine } from '@/lib/system/words';
import { requireMayAccept } from './accept';
import { closeAnswered, deferredQuestionOf } from './deferred-task';

const BLOCKERS_NAMED = 6;

export const finishTask = defineOperation({
  name: 'board.done',
  summary: 'Close a task whose bundle is READY, and freeze that bundle',
  roles: MAY.work,
  action: 'mark a task as done',
  runs: 'records',
  input: z.object({
    id: taskInput,
    accept: z.array(z.string()).default([]),
    why: reasonInput.optional(),
    ...writeFlags,
  }),
  output: z.object({
    /** Read back. */
    task: taskSchema,
    already: z.boolean(),
    /** It stood for a question, and needed no bundle. */
    answered: z.boolean().default(false),
    /** The blockers that `force` overrode. */
    overridden: z.array(z.string()),
  }),
  api: {
    route: 'POST /tasks/{id}/done',
    about: "As `deck board done`, on the server's checkouts.",
    body: ['accept', 'yes', 'force', 'why'],
  },
  audit: {
    intent: ({ id, why }) => ({ task: id, subject: id, detail: { why } }),
    outcome: ({ already, overridden }) => ({ already, forced: overridden.length > 0, overridden }),
  },
  wording: {
    verb: ['close', 'closed'],
    object: ({ subject: id, get }) =>
      `${id}${get('already') && ', which was done already'}${get('forced') && ' while it was not ready'}`,
    about: 'bundle',
  },
  reportFirst: (context, { id }) => collectReports(context, id),
  async run(context, { id, accept, why, yes, force }) {
    requireMayForce(context, force);
    const seen = await requireLiveTask(context, id);
    if (isDone(seen)) return { task: seen, already: true, overridden: [] };
    const question = await deferredQuestionOf(context, seen);
    if (question?.status === 'resolved') {
      requireBoardWrites(context, yes, id);
      await withBoardLock(context, () => closeAnswered(context, seen));
      return { task: await requireTask(context, id), already: false, answered: true, overridden: [] };
    }
    if (question && !force) {
      const next = `Answering it closes the task: "deck ask resolve ${question.id} TEXT".`;
      throw new DeckError('refused', `${id} stands for a question that has no answer yet.`, next);
    }
    await acceptAll(context, seen, accept);
    const [db, current] = [await context.records(), await call(showBundle, context, { task: id })];
    const merge = current.frozen?.cause === 'merged' ? current.frozen : null;
    const bundle = merge ? withTaskAsOf(current, liveBundle(db, context.knowledge, id)) : current;
    const overridden = bundle.verdict.blockers.map((blocker) => blocker.why);
    if (overridden.length > 0 && !force) throw notVerifiedError(bundle);

    return withBoardLock(context, async () => {
      const task = await requireTask(context, id);
      if (isDone(task)) return { task, already: true, overridden: [] };
      const tracked = await openTicket(context, task);
      await requireMayClose(context, task, tracked);
      requireBoardWrites(context, yes, id);
      const by = { actor: signatureOf(context.actor), forced: overridden.length > 0 ? { reason: why ?? null } : null };
      const before = findFrozen(db, id);
      // Stored first: it counts only once the board says done, and a crash in between must not lose who forced it.
      putFrozen(db, {
        task: id,
        cause: merge ? 'merged' : 'done',
        active: true,
        bundle: merge ? closedAfterMerge(bundle, merge, by) : freezeBundle(bundle, { cause: 'done', ...by }),
      });
      try {
        if (tracked?.tracker.close)
          await cacheTicket(context, tracked.source, await tracked.tracker.close(tracked.ticket.id));
      } catch (error) {
        if (before) putFrozen(db, before);
        else removeFrozen(db, id);
        throw error;
      }
      const file = boardFileOf(context, task);
      if (file)
        await editTask(file, id, () => ({
          status: DONE,
          accepted: task.accepted.length > 0 ? task.accepted.toSorted() : null,
        }));
      return { task: await requireTask(context, id), already: false, overridden };
    });
  },
});

/** Kept even when the task then cannot be closed. */
async function acceptAll(context: Context, task: Task, given: readonly string[]): Promise<void> {
  if (given.length > 0 && !MAY.judge.some((role) => role === context.actor.role)) {
    throw new DeckError(
      'forbidden',
      'Only a person accepts a criterion.',
      `Ask one to run "deck board accept ${quote(task.id)} N".`,
    );
  }
  const db = await context.records();
  const criteria = given.map((text) => requireCriterion(task, text)).filter((text) => !task.accepted.includes(text));
  for (const criterion of criteria) requireMayAccept(context, db, task.id, criterion);
  for (const criterion of criteria) addAcceptance(db, task.id, criterion, context.actor.name);
}

function notVerifiedError({ task, verdict: { blockers } }: Bundle): DeckError {
  const more = blockers.length > BLOCKERS_NAMED ? [`and ${blockers.length - BLOCKERS_NAMED} more`] : [];
  const listed = [...blockers.slice(0, BLOCKERS_NAMED).map(({ why }) => why), ...more]
    .map((line) => `\n    ${oneLine(line)}`)
    .join('');
  return new DeckError(
    'refused',
    `${task.id} is not verified:${listed}`,
    `"deck bundle --task ${quote(task.id)}" shows the shortest way to READY. A lead can add --force.`,
  );
}

async function requireMayClose(context: Context, task: Task, tracked: TrackedTicket | null): Promise<void> {
  if (!tracked) requireBoardFile(context, task);
  else if (!tracked.tracker.close) {
    throw new DeckError(
      'refused',
      `deck does not close changes on ${tracked.source.label}: that would submit or abandon them.`,
      `Submit it at ${task.url}. Its bundle freezes then.`,
    );
  }
  if (task.holder === null || isLead(context)) return;
  const own = tracked ? (await tracked.accountOf(undefined)).id : context.actor.name;
  const holders = tracked ? tracked.ticket.holders.map(({ id }) => id) : [task.holder];
  if (!holders.some((holder) => isSamePerson(holder, own)))
    throw heldByError(task, task.holder, 'The holder or a lead closes it.');
}

import * as z from 'zod';
import { runsOfTask } from '@/db/queries/runs';
import { removeClaim, removeTerms } from '@/db/queries/tasks';
import { clause } from '@/lib/engine/activity/wording';
import { editTask } from '@/lib/engine/board/file-writes';
import { IN_PROGRESS, isDone, isHeld, isSamePerson, OPEN, taskSchema } from '@/lib/engine/board/task';
import { reasonInput, taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { requireTask } from '@/lib/operations/shared/board';
import {
  deskOf,
  heldBy,
  isLead,
  keepTicket,
  personInput,
  requireBoardWrites,
  requireFile,
  requireLiveTask,
  requireMayForce,
  withBoardLock,
  writeFlags,
} from '@/lib/operations/shared/board-writes';
import { requireOwnSession } from '@/lib/operations/shared/holders';
import { DeckError } from '@/lib/system/errors';

const WAY_OUT = 'Only the holder releases a task. A lead can add --force.';

export const releaseTask = defineOperation({
  name: 'board.release',
  summary: 'Give a task back',
  roles: MAY.work,
  action: 'release a task',
  runs: 'records',
  input: z.object({ id: taskInput, who: personInput.optional(), why: reasonInput.optional(), ...writeFlags }),
  output: z.object({ task: taskSchema, released: z.string().nullable(), forced: z.boolean() }),
  api: { route: 'POST /tasks/{id}/release', about: 'As `deck board release`.', body: ['who', 'yes', 'force', 'why'] },
  audit: {
    intent: ({ id, who, why }) => ({ task: id, subject: id, onBehalfOf: who, detail: { why } }),
    outcome: ({ released, forced }) => ({ released, forced }),
  },
  wording: {
    verb: ['release', 'released'],
    object: ({ subject: id, get }) => `${id}${get('forced') && clause(', which ', get('released'), ' held')}`,
    about: 'task',
  },
  run(context, { id, who, yes, force }) {
    requireMayForce(context, force);
    // A member who could name the holder could release anybody's task.
    requireMayForce(context, who !== undefined && !isSamePerson(who, context.actor.name));
    return withBoardLock(context, async () => {
      const before = await requireLiveTask(context, id);
      if (!isHeld(before))
        throw new DeckError(
          'conflict',
          isDone(before) ? `${id} is done.` : `Nobody holds ${id}.`,
          'There is nothing to release.',
        );
      const db = await context.records();
      requireOwnSession(context, db, before);
      const desk = await deskOf(context, before);
      let outcome = { released: before.holder, forced: false };
      if (desk) {
        const { holders } = desk.ticket;
        const account =
          force || holders.length === 0 ? await desk.accountOf(who).catch(() => null) : await desk.accountOf(who);
        const own = holders.filter((holder) => account && isSamePerson(holder.id, account.id));
        const forced = own.length === 0 && holders.length > 0;
        if (forced && !force) throw heldBy(before, before.holder ?? '', WAY_OUT);
        requireBoardWrites(context, yes, id);
        await keepTicket(context, desk.source, await desk.tracker.release(desk.ticket.id, forced ? holders : own));
        outcome = { released: own[0]?.name ?? before.holder, forced };
      } else {
        await editTask(requireFile(context, before), id, ({ holder, status }) => {
          outcome = { released: holder, forced: holder !== null && !isSamePerson(holder, who ?? context.actor.name) };
          if (outcome.forced && !force) throw heldBy(before, holder ?? '', WAY_OUT);
          requireBoardWrites(context, yes, id);
          return { assignee: null, ...(status === IN_PROGRESS ? { status: OPEN } : {}) };
        });
      }
      removeClaim(db, id);
      // It can be planned anew. Commits leave no record here, so whether work has begun is for a lead to say.
      if (isLead(context) && runsOfTask(db, id).length === 0) removeTerms(db, id);
      return { task: await requireTask(context, id), ...outcome };
    });
  },
});

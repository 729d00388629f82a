import * as z from 'zod';
import { addTerms, putClaim, putTaskRepos, removeClaim, removeTerms, taskNotes } from '@/db/queries/board';
import { runsOfTask } from '@/db/queries/runs';
import { clause } from '@/lib/engine/activity/wording';
import { collisionSchema } from '@/lib/engine/board/conflicts';
import { editTask } from '@/lib/engine/board/edit-tasks-file';
import { sharedSchema, sharedWithHeld } from '@/lib/engine/board/sharing';
import {
  declaredRepos,
  IN_PROGRESS,
  isDone,
  isHeld,
  isSamePerson,
  OPEN,
  recordOfClaim,
  type Task,
  taskSchema,
  termsOfTask,
} from '@/lib/engine/board/task';
import { requireRepo } from '@/lib/engine/workspace/workspace';
import { teammateNamed } from '@/lib/operations/accounts/person';
import type { Context } from '@/lib/operations/context';
import { reasonInput, taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { boardHealthSchema, currentBoard, requireTask } from '@/lib/operations/shared/board';
import {
  boardFileOf,
  cacheTicket,
  heldByError,
  isLead,
  openTicket,
  personInput,
  requireBoardFile,
  requireBoardWrites,
  requireLiveTask,
  requireMayForce,
  withBoardLock,
  writeFlags,
} from '@/lib/operations/shared/board-writes';
import { fetchBoard } from '@/lib/operations/shared/fetch-board';
import { freshnessInput } from '@/lib/operations/shared/freshness';
import {
  claimantOf,
  heldInSessionError,
  isHolder,
  otherHoldingSession,
  requireOwnSession,
} from '@/lib/operations/shared/holders';
import { DeckError } from '@/lib/system/errors';
import { unique } from '@/lib/system/words';

const claimInput = z.object({
  id: taskInput,
  who: personInput.optional(),
  /** They join those that it declares, and replace a guess or an unknown name. With `force` they replace all. */
  repos: z.array(z.string()).default([]),
  why: reasonInput.optional(),
  /** For the rest of the board, which tells its collisions. The task itself is always read live. */
  freshness: freshnessInput,
  ...writeFlags,
});

export const claimedSchema = boardHealthSchema.extend({
  /** Read back. */
  task: taskSchema,
  /** The claimant held it before. */
  already: z.boolean(),
  /** From whom it was taken by force. */
  taken_from: z.string().nullable(),
  collisions: z.array(collisionSchema),
  /** With the held tasks that it does not collide with. */
  shared: z.array(sharedSchema),
  /** The unfinished tasks among its `depends_on`. */
  waits_for: z.array(z.string()),
});

export const claimTask = defineOperation({
  name: 'board.claim',
  summary: 'Take a task, unless somebody else holds it',
  roles: MAY.work,
  action: 'claim a task',
  runs: 'records',
  input: claimInput,
  output: claimedSchema,
  api: {
    route: 'POST /tasks/{id}/claim',
    about: 'As `deck board claim`.',
    body: ['who', 'repos', 'yes', 'force', 'why'],
  },
  audit: {
    intent: ({ id, who, why }) => ({ task: id, subject: id, onBehalfOf: who, detail: { why } }),
    outcome: ({ task, taken_from, already }) => ({
      holder: task.holder,
      repos: task.repos,
      already,
      ...(taken_from ? { forced: true, taken_from } : {}),
    }),
  },
  wording: {
    verb: ['claim', 'claimed'],
    object: ({ subject: id, get }) =>
      `${id}${get('already') && ' again'}${clause(', taking it from ', get('taken_from'))}`,
    about: 'task',
  },
  async run(context, request) {
    requireMayForce(context, request.force);
    await fetchBoard(context, request.freshness);
    return withBoardLock(context, () => claim(context, request));
  },
});

/** Call with the board's lock held. */
export async function claim(
  context: Context,
  request: z.output<typeof claimInput>,
): Promise<z.input<typeof claimedSchema>> {
  const repos = unique(request.repos.map((name) => requireRepo(context.knowledge.workspace, name).name));
  const before = await requireLiveTask(context, request.id);
  requireUnfinished(before);
  const db = await context.records();
  const rival = otherHoldingSession(context, db, before);
  if (rival && !request.force) throw heldInSessionError(before, rival);
  // A tracker knows its own people.
  const outcome = before.tracker
    ? await claimTicket(context, before, request)
    : await claimInFile(context, before, { ...request, who: request.who && teammateNamed(context, db, request.who) });
  const isOwn = !outcome.already || request.who === undefined || isHolder(context, db, before);
  const session = claimantOf(context);
  if (isOwn && session) putClaim(db, before.id, session, context.actor.name);
  else if (!outcome.already || rival) removeClaim(db, before.id);
  if (repos.length > 0 && !isOwn && !isLead(context))
    throw heldByError(before, before.holder ?? '', 'The holder or a lead names its repositories.');
  if (repos.length > 0) await setClaimedRepos(context, before, repos, request.force);
  const task = await requireTask(context, request.id);
  addTerms(db, task.id, termsOfTask(task));
  const { all, conflicts, isFinished, health } = await currentBoard(context);
  return {
    task,
    ...outcome,
    collisions: conflicts.collisionsOf(task, all),
    shared: sharedWithHeld(task, all, conflicts),
    waits_for: task.depends_on.filter((id) => !isFinished(id)),
    ...health,
  };
}

/** To drop a repository is to drop its gates, so only a lead's `force` does that. */
async function setClaimedRepos(context: Context, task: Task, given: readonly string[], force: boolean): Promise<void> {
  const declared = declaredRepos(task);
  const kept = force ? [] : declared.filter((name) => context.knowledge.workspace.repos.has(name));
  const repos = unique([...kept, ...given]);
  const [db, file] = [await context.records(), boardFileOf(context, task)];
  const earlier = taskNotes(db, task.id).reposOf(task.id);
  if (file) await editTask(file, task.id, () => ({ repos }));
  if (force) removeTerms(db, task.id, 'repo');
  if (!file || earlier) putTaskRepos(db, task.id, recordOfClaim(repos, declared, earlier ?? []), context.actor.name);
}

type ClaimOutcome = Pick<z.input<typeof claimedSchema>, 'already' | 'taken_from'>;

const CLAIM_REFUSED_NEXT = 'Ask them to release it, or take another: "deck board next". A lead can add --force.';

function requireUnfinished(task: Task): void {
  if (isDone(task)) throw new DeckError('conflict', `${task.id} is done.`, 'Take another: "deck board next".');
}

async function claimInFile(
  context: Context,
  before: Task,
  { who = context.actor.name, force, yes }: z.output<typeof claimInput>,
): Promise<ClaimOutcome> {
  const source = requireBoardFile(context, before);
  let outcome: ClaimOutcome = { already: false, taken_from: null };
  // Decided again under the file's own lock: a process with another state folder may share the file.
  await editTask(source, before.id, (task) => {
    requireUnfinished(task);
    const rival = task.holder !== null && !isSamePerson(task.holder, who) ? task.holder : null;
    if (rival && !force) throw heldByError(task, rival, CLAIM_REFUSED_NEXT);
    requireBoardWrites(context, yes, task.id);
    outcome = { already: task.holder !== null && !rival, taken_from: rival };
    return { status: IN_PROGRESS, assignee: who };
  });
  return outcome;
}

async function claimTicket(
  context: Context,
  before: Task,
  { who, force, yes }: z.output<typeof claimInput>,
): Promise<ClaimOutcome> {
  const tracked = await openTicket(context, before);
  if (!tracked) throw new Error(`${before.id} has a tracker and no ticket`);
  const account = await tracked.accountOf(who);
  const { id, holders } = tracked.ticket;
  const rivals = holders.filter((holder) => !isSamePerson(holder.id, account.id));
  const already = rivals.length < holders.length;
  const names = rivals.map(({ name }) => name).join(' and ');
  if (rivals.length > 0 && !already && !force) throw heldByError(before, names, CLAIM_REFUSED_NEXT);
  requireBoardWrites(context, yes, before.id);
  // A ticket that people assigned to several, the claimant among them, stays as they made it.
  if (already && rivals.length > 0) return { already, taken_from: null };
  await cacheTicket(context, tracked.source, await tracked.tracker.claim(id, account, rivals));
  return { already, taken_from: names || null };
}

const RELEASE_REFUSED_NEXT = 'Only the holder releases a task. A lead can add --force.';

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
      const tracked = await openTicket(context, before);
      let outcome = { released: before.holder, forced: false };
      if (tracked) {
        const { holders } = tracked.ticket;
        const account =
          force || holders.length === 0 ? await tracked.accountOf(who).catch(() => null) : await tracked.accountOf(who);
        const own = holders.filter((holder) => account && isSamePerson(holder.id, account.id));
        const forced = own.length === 0 && holders.length > 0;
        if (forced && !force) throw heldByError(before, before.holder ?? '', RELEASE_REFUSED_NEXT);
        requireBoardWrites(context, yes, id);
        await cacheTicket(
          context,
          tracked.source,
          await tracked.tracker.release(tracked.ticket.id, forced ? holders : own),
        );
        outcome = { released: own[0]?.name ?? before.holder, forced };
      } else {
        await editTask(requireBoardFile(context, before), id, ({ holder, status }) => {
          outcome = { released: holder, forced: holder !== null && !isSamePerson(holder, who ?? context.actor.name) };
          if (outcome.forced && !force) throw heldByError(before, holder ?? '', RELEASE_REFUSED_NEXT);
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

import * as z from 'zod';
import { addTerms, putClaim, putTaskRepos, removeClaim, removeTerms, taskNotes } from '@/db/queries/tasks';
import { clause } from '@/lib/engine/activity/wording';
import { declaredRepos, recordOfClaim } from '@/lib/engine/board/claimed-repos';
import { collisionSchema } from '@/lib/engine/board/conflicts';
import { editTask } from '@/lib/engine/board/file-writes';
import { IN_PROGRESS, isDone, isSamePerson, type Task, taskSchema } from '@/lib/engine/board/task';
import { termsOfTask } from '@/lib/engine/board/terms';
import { requireRepo } from '@/lib/engine/workspace/workspace';
import { teammateNamed } from '@/lib/operations/accounts/teammate';
import type { Context } from '@/lib/operations/context';
import { reasonInput, taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { boardHealthSchema, currentBoard, freshnessInput, requireTask } from '@/lib/operations/shared/board';
import {
  deskOf,
  fileOf,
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
import { fetchBoard } from '@/lib/operations/shared/fetch-board';
import { claimantOf, heldInSession, isHolder, rivalSession } from '@/lib/operations/shared/holders';
import { DeckError } from '@/lib/system/errors';
import { unique } from '@/lib/system/words';

const input = z.object({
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
  /** The unfinished tasks among its `depends_on`. */
  waits_for: z.array(z.string()),
});

export const claimTask = defineOperation({
  name: 'board.claim',
  summary: 'Take a task, unless somebody else holds it',
  roles: MAY.work,
  action: 'claim a task',
  runs: 'records',
  input,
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
export async function claim(context: Context, request: z.output<typeof input>): Promise<z.input<typeof claimedSchema>> {
  const repos = unique(request.repos.map((name) => requireRepo(context.knowledge.workspace, name).name));
  const before = await requireLiveTask(context, request.id);
  requireUnfinished(before);
  const db = await context.records();
  const rival = rivalSession(context, db, before);
  if (rival && !request.force) throw heldInSession(before, rival);
  // A tracker knows its own people.
  const outcome = before.tracker
    ? await claimTicket(context, before, request)
    : await claimInFile(context, before, { ...request, who: request.who && teammateNamed(context, db, request.who) });
  const isOwn = !outcome.already || request.who === undefined || isHolder(context, db, before);
  const session = claimantOf(context);
  if (isOwn && session) putClaim(db, before.id, session, context.actor.name);
  else if (!outcome.already || rival) removeClaim(db, before.id);
  if (repos.length > 0 && !isOwn && !isLead(context))
    throw heldBy(before, before.holder ?? '', 'The holder or a lead names its repositories.');
  if (repos.length > 0) await nameRepos(context, before, repos, request.force);
  const task = await requireTask(context, request.id);
  addTerms(db, task.id, termsOfTask(task));
  const { all, conflicts, isFinished, health } = await currentBoard(context);
  return {
    task,
    ...outcome,
    collisions: conflicts.collisionsOf(task, all),
    waits_for: task.depends_on.filter((id) => !isFinished(id)),
    ...health,
  };
}

/** To drop a repository is to drop its gates, so only a lead's `force` does that. */
async function nameRepos(context: Context, task: Task, given: readonly string[], force: boolean): Promise<void> {
  const declared = declaredRepos(task);
  const kept = force ? [] : declared.filter((name) => context.knowledge.workspace.repos.has(name));
  const repos = unique([...kept, ...given]);
  const [db, file] = [await context.records(), fileOf(context, task)];
  const earlier = taskNotes(db, task.id).reposOf(task.id);
  if (file) await editTask(file, task.id, () => ({ repos }));
  if (force) removeTerms(db, task.id, 'repo');
  if (!file || earlier) putTaskRepos(db, task.id, recordOfClaim(repos, declared, earlier ?? []), context.actor.name);
}

type Outcome = Pick<z.input<typeof claimedSchema>, 'already' | 'taken_from'>;

const WAY_OUT = 'Ask them to release it, or take another: "deck board next". A lead can add --force.';

function requireUnfinished(task: Task): void {
  if (isDone(task)) throw new DeckError('conflict', `${task.id} is done.`, 'Take another: "deck board next".');
}

async function claimInFile(
  context: Context,
  before: Task,
  { who = context.actor.name, force, yes }: z.output<typeof input>,
): Promise<Outcome> {
  const source = requireFile(context, before);
  let outcome: Outcome = { already: false, taken_from: null };
  // Decided again under the file's own lock: a process with another state folder may share the file.
  await editTask(source, before.id, (task) => {
    requireUnfinished(task);
    const rival = task.holder !== null && !isSamePerson(task.holder, who) ? task.holder : null;
    if (rival && !force) throw heldBy(task, rival, WAY_OUT);
    requireBoardWrites(context, yes, task.id);
    outcome = { already: task.holder !== null && !rival, taken_from: rival };
    return { status: IN_PROGRESS, assignee: who };
  });
  return outcome;
}

async function claimTicket(
  context: Context,
  before: Task,
  { who, force, yes }: z.output<typeof input>,
): Promise<Outcome> {
  const desk = await deskOf(context, before);
  if (!desk) throw new Error(`${before.id} has a tracker and no ticket`);
  const account = await desk.accountOf(who);
  const { id, holders } = desk.ticket;
  const rivals = holders.filter((holder) => !isSamePerson(holder.id, account.id));
  const already = rivals.length < holders.length;
  const names = rivals.map(({ name }) => name).join(' and ');
  if (rivals.length > 0 && !already && !force) throw heldBy(before, names, WAY_OUT);
  requireBoardWrites(context, yes, before.id);
  // A ticket that people assigned to several, the claimant among them, stays as they made it.
  if (already && rivals.length > 0) return { already, taken_from: null };
  await keepTicket(context, desk.source, await desk.tracker.claim(id, account, rivals));
  return { already, taken_from: names || null };
}

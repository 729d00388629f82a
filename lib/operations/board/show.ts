import * as z from 'zod';
import { acceptancesOf } from '@/db/queries/board';
import { findFrozen } from '@/db/queries/bundles';
import { Conflicts, collisionSchema } from '@/lib/engine/board/conflicts';
import { isWritable } from '@/lib/engine/board/read-source';
import { sharedSchema, sharedWithHeld } from '@/lib/engine/board/sharing';
import { activeSources, allSources } from '@/lib/engine/board/sources';
import { criteriaOf, criterionSchema, isDone, type Task, taskSchema } from '@/lib/engine/board/task';
import { consultationViewSchema } from '@/lib/engine/consultations/consultation';
import { orderUnits } from '@/lib/engine/graph/order';
import type { Context } from '@/lib/operations/context';
import { noInput, taskInput } from '@/lib/operations/inputs';
import type { OutputOf } from '@/lib/operations/operation';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { boardHealthSchema, currentBoard, requireTask } from '@/lib/operations/shared/board';
import { nameOnTracker } from '@/lib/operations/shared/board-writes';
import { freshnessInput } from '@/lib/operations/shared/freshness';
import { claimStateOf, claimStateSchema } from '@/lib/operations/shared/holders';
import { openTracker } from '@/lib/services/trackers/tracker';
import { problemOf, problemSchema } from '@/lib/system/problems';
import { deferredQuestionOf } from './deferred-task';

export const listBoard = defineOperation({
  name: 'board.list',
  summary: 'Every task on the board, done ones too, and how each source fared',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ freshness: freshnessInput }),
  output: boardHealthSchema.extend({ tasks: z.array(taskSchema) }),
  api: { route: 'GET /board', about: 'As `deck board list`.', list: 'tasks', query: ['freshness'] },
  async run(context, { freshness }) {
    const { tasks, health } = await currentBoard(context, freshness);
    return { tasks, ...health };
  },
});

export const taskDetailSchema = taskSchema.extend({
  criteria: z.array(criterionSchema),
  /** Its repositories and all that they reach, in the order in which to change them. */
  order: z.array(z.string()),
  unknown_repos: z.array(z.string()),
  /** Who closed it, and whether by force. Null unless that was done in deck. */
  closed: z.object({ by: z.string(), forced: z.boolean() }).nullable().default(null),
});

export const showTask = defineOperation({
  name: 'board.show',
  summary: 'One task, with its criteria and its reach',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ id: taskInput, freshness: freshnessInput }),
  output: taskDetailSchema,
  api: { route: 'GET /tasks/{id}', about: 'As `deck board show`.', query: ['freshness'] },
  run: async (context, { id, freshness }) => taskDetail(context, await requireTask(context, id, freshness)),
});

export async function taskDetail(context: Context, task: Task): Promise<z.infer<typeof taskDetailSchema>> {
  const { graph } = context.knowledge;
  const { reaches, unknown } = new Conflicts(graph).reachOf(task);
  const db = await context.records();
  const criteria = criteriaOf(task, acceptancesOf(db, task.id));
  const row = isDone(task) ? findFrozen(db, task.id) : undefined;
  const freeze = row?.active ? row.bundle.frozen : null;
  const by = freeze?.actor ?? (isDone(task) ? (await deferredQuestionOf(context, task))?.answered_by : null);
  const closed = by ? { by, forced: freeze !== null && freeze.forced !== null } : null;
  return { ...task, criteria, closed, order: orderUnits(graph, reaches).order, unknown_repos: unknown };
}

export const taskOutlook = defineOperation({
  name: 'board.outlook',
  summary: 'One task among the others: what it collides with, what it waits for, and what waits for it',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ id: taskInput, freshness: freshnessInput }),
  output: boardHealthSchema.extend({
    task: taskDetailSchema.extend(claimStateSchema.shape),
    /** The label of the source that has its state. */
    board: z.string(),
    collisions: z.array(collisionSchema),
    /** With the held tasks that it does not collide with. */
    shared: z.array(sharedSchema),
    /** `done` is null for a task that no readable board has. */
    depends_on: z.array(z.object({ id: z.string(), done: z.boolean().nullable() })),
    awaited_by: z.array(z.string()),
    /** The deferred question that it stands for. */
    question: consultationViewSchema.nullable().default(null),
    /** Every repository that it could name. */
    registry: z.array(z.string()),
  }),
  api: {
    route: 'GET /tasks/{id}/outlook',
    about: 'The task, its collisions and its dependencies.',
    query: ['freshness'],
  },
  async run(context, { id, freshness }) {
    const [task, { all, held, conflicts, isFinished, health }] = await Promise.all([
      requireTask(context, id, freshness),
      currentBoard(context, freshness),
    ]);
    const source = context.knowledge.part(allSources).find(({ key }) => key === (task.tracker ?? task.source));
    const question = await deferredQuestionOf(context, task);
    return {
      question,
      task: { ...(await taskDetail(context, task)), ...claimStateOf(context, await context.records(), task) },
      board: source?.label ?? task.source,
      collisions: isDone(task) ? [] : conflicts.collisionsOf(task, held),
      shared: isDone(task) ? [] : sharedWithHeld(task, held, conflicts),
      depends_on: task.depends_on.map((other) => ({ id: other, done: isFinished(other) ?? null })),
      awaited_by: all.filter((other) => !isDone(other) && other.depends_on.includes(id)).map((other) => other.id),
      registry: context.knowledge.graph.names,
      ...health,
    };
  },
});

export type Outlook = OutputOf<typeof taskOutlook>;

const text = z.string().nullable();

export const whoamiOnBoard = defineOperation({
  name: 'board.whoami',
  summary: 'Who you are on each source, and where its token comes from. Never the token',
  roles: MAY.work,
  action: 'look up its account on the trackers',
  runs: 'records',
  input: noInput,
  output: z.object({
    sources: z.array(
      z.object({
        type: z.string(),
        label: z.string(),
        writable: z.boolean(),
        account: text,
        token_origin: text,
        problem: problemSchema.nullable(),
      }),
    ),
  }),
  api: { route: 'GET /board/whoami', about: "As `deck board whoami`, for the server's tokens." },
  async run(context) {
    const { knowledge, env, actor } = context;
    const sources = knowledge.part(activeSources).map(async (source) => {
      const nobody = {
        type: source.type,
        label: source.label,
        writable: isWritable(source),
        account: null,
        token_origin: null,
        problem: null,
      };
      if (source.reader === 'broken') return { ...nobody, problem: source.problem };
      if (source.reader !== 'tracker') return { ...nobody, account: nobody.writable ? actor.name : null };
      try {
        const { account, tokenOrigin } = await (await openTracker(source.config, env)).whoami();
        const name = nameOnTracker(context, await context.records(), source.config.type);
        return { ...nobody, account: name ?? account?.name ?? null, token_origin: tokenOrigin };
      } catch (error) {
        return { ...nobody, problem: problemOf(error) };
      }
    });
    return { sources: await Promise.all(sources) };
  },
});

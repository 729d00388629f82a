import * as z from 'zod';
import { collisionSchema } from '@/lib/engine/board/conflicts';
import { allSources } from '@/lib/engine/board/sources';
import { isDone } from '@/lib/engine/board/task';
import { shownSchema } from '@/lib/engine/consultations/consultation';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation, type OutputOf } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { boardHealthSchema, currentBoard, freshnessInput, requireTask } from '@/lib/operations/shared/board';
import { holdOf, holdSchema } from '@/lib/operations/shared/holders';
import { questionOf } from './deferred-task';
import { shown, shownTaskSchema } from './show';

export const taskOutlook = defineOperation({
  name: 'board.outlook',
  summary: 'One task among the others: what it collides with, what it waits for, and what waits for it',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ id: taskInput, freshness: freshnessInput }),
  output: boardHealthSchema.extend({
    task: shownTaskSchema.extend(holdSchema.shape),
    /** The label of the source that has its state. */
    board: z.string(),
    collisions: z.array(collisionSchema),
    /** `done` is null for a task that no readable board has. */
    depends_on: z.array(z.object({ id: z.string(), done: z.boolean().nullable() })),
    awaited_by: z.array(z.string()),
    /** The deferred question that it stands for. */
    question: shownSchema.nullable().default(null),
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
    const question = await questionOf(context, task);
    return {
      question,
      task: { ...(await shown(context, task)), ...holdOf(context, await context.records(), task) },
      board: source?.label ?? task.source,
      collisions: isDone(task) ? [] : conflicts.collisionsOf(task, held),
      depends_on: task.depends_on.map((other) => ({ id: other, done: isFinished(other) ?? null })),
      awaited_by: all.filter((other) => !isDone(other) && other.depends_on.includes(id)).map((other) => other.id),
      registry: context.knowledge.graph.names,
      ...health,
    };
  },
});

export type Outlook = OutputOf<typeof taskOutlook>;

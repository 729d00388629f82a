import * as z from 'zod';
import { findFrozen } from '@/db/queries/frozen';
import { acceptancesOf } from '@/db/queries/tasks';
import { Conflicts } from '@/lib/engine/board/conflicts';
import { criteriaOf, criterionSchema } from '@/lib/engine/board/criteria';
import { isDone, type Task, taskSchema } from '@/lib/engine/board/task';
import { orderUnits } from '@/lib/engine/graph/order';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { freshnessInput, requireTask } from '@/lib/operations/shared/board';
import { questionOf } from './deferred-task';

export const shownTaskSchema = taskSchema.extend({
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
  output: shownTaskSchema,
  api: { route: 'GET /tasks/{id}', about: 'As `deck board show`.', query: ['freshness'] },
  run: async (context, { id, freshness }) => shown(context, await requireTask(context, id, freshness)),
});

export async function shown(context: Context, task: Task): Promise<z.infer<typeof shownTaskSchema>> {
  const { graph } = context.knowledge;
  const { reaches, unknown } = new Conflicts(graph).footprintOf(task);
  const db = await context.records();
  const criteria = criteriaOf(task, acceptancesOf(db, task.id));
  const row = isDone(task) ? findFrozen(db, task.id) : undefined;
  const freeze = row?.active ? row.bundle.frozen : null;
  const by = freeze?.actor ?? (isDone(task) ? (await questionOf(context, task))?.answered_by : null);
  const closed = by ? { by, forced: freeze !== null && freeze.forced !== null } : null;
  return { ...task, criteria, closed, order: orderUnits(graph, reaches).order, unknown_repos: unknown };
}

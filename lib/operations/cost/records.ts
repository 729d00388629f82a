import * as z from 'zod';
import type { Db } from '@/db/open';
import { inTransaction } from '@/db/open';
import { emitEvent } from '@/db/queries/activity';
import { costRowsOf, putCost } from '@/db/queries/cost';
import {
  costOfTask,
  type SessionCost,
  sessionCostSchema,
  type TaskCost,
  taskCostSchema,
} from '@/lib/engine/cost/task-cost';
import { noInput, taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { groupBy } from '@/lib/system/words';

export const recordCost = defineOperation({
  name: 'cost.record',
  summary: "Take in the totals of a task's sessions. Each replaces the earlier count of its session",
  roles: MAY.sendEvidence,
  action: 'record what a task cost',
  runs: 'records',
  upload: true,
  input: z.object({ task: taskInput, sessions: z.array(sessionCostSchema) }),
  output: z.object({ changed: z.boolean() }),
  outboxLabel: ({ task }) => `the cost of ${task} from ${new Date().toISOString()}`,
  async run(context, { task, sessions }) {
    const [db, actor] = [await context.records(), context.actor.name];
    return inTransaction(db, () => {
      const stored = new Map(costRowsOf(db, task).map(({ session, cost }) => [session, cost]));
      const fresh = sessions.filter((cost) => replaces(cost, stored.get(cost.session)));
      for (const cost of fresh) putCost(db, { task, session: cost.session, actor, cost });
      if (fresh.length > 0) emitEvent(db, { kind: 'cost.changed', subject: task, task });
      return { changed: fresh.length > 0 };
    });
  },
});

/** A count outlives its transcript. A stored time in the future is a wrong clock, and must not pin it. */
function replaces(fresh: SessionCost, stored: SessionCost | undefined): boolean {
  if (!stored) return true;
  if (!fresh.models) return false;
  return !stored.models || fresh.measured > stored.measured || stored.measured > new Date().toISOString();
}

export const storedCost = (db: Db, task: string): TaskCost | null => costOfTask(task, costRowsOf(db, task));

export const showCost = defineOperation({
  name: 'cost.show',
  summary: "A task's recorded tokens and estimated dollars; null is unknown",
  roles: MAY.read,
  runs: 'records',
  input: z.object({ id: taskInput }),
  output: z.object({ cost: taskCostSchema.nullable() }),
  api: {
    route: 'GET /tasks/{id}/cost',
    about: 'The sum of what `deck cost --task` has recorded for it, on every machine.',
  },
  run: async (context, { id }) => ({ cost: storedCost(await context.records(), id) }),
});

export const listCosts = defineOperation({
  name: 'cost.list',
  summary: 'Recorded tokens and estimated dollars by task and model, dearest first',
  roles: MAY.read,
  runs: 'records',
  input: noInput,
  output: z.object({ tasks: z.array(taskCostSchema) }),
  api: {
    route: 'GET /cost',
    about: 'What `deck cost --task` has recorded. A task that is not listed has an unknown cost.',
    list: 'tasks',
  },
  async run(context) {
    const byTask = groupBy(costRowsOf(await context.records()), ({ task }) => task);
    const tasks = [...byTask].flatMap(([task, rows]) => costOfTask(task, rows) ?? []);
    return { tasks: tasks.sort((a, b) => (b.total.usd ?? 0) - (a.total.usd ?? 0)) };
  },
});

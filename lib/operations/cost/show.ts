import * as z from 'zod';
import type { Db } from '@/db/open';
import { type CostRow, costRowsOf } from '@/db/queries/costs';
import { costOfTask, type TaskCost, taskCostSchema } from '@/lib/engine/cost/record';
import { noInput, taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';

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
    const byTask = new Map<string, CostRow[]>();
    for (const row of costRowsOf(await context.records())) byTask.set(row.task, [...(byTask.get(row.task) ?? []), row]);
    const tasks = [...byTask].flatMap(([task, rows]) => costOfTask(task, rows) ?? []);
    return { tasks: tasks.sort((a, b) => (b.total.usd ?? 0) - (a.total.usd ?? 0)) };
  },
});

import * as z from 'zod';
import { shownSchema } from '@/lib/engine/consultations/consultation';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { Consultations } from '@/lib/operations/shared/consultations';

export const listConsultations = defineOperation({
  name: 'ask.list',
  summary: 'Consultations, oldest first, local ones before published',
  roles: MAY.read,
  runs: 'records',
  needsTask: ({ task }) => task,
  input: z.object({ status: z.enum(['open', 'resolved', 'all']).default('open'), task: taskInput.optional() }),
  output: z.array(shownSchema),
  api: { route: 'GET /questions', about: 'As `deck ask list`.', list: true, query: ['status', 'task'] },
  async run(context, { status, task }) {
    const store = await Consultations.of(context);
    context.knowledge.warnings.push(...store.problems);
    return store.all(task).filter((each) => status === 'all' || each.status === status);
  },
});

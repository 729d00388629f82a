import * as z from 'zod';
import { call } from '@/lib/operations/call';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { listTests } from '@/lib/operations/runs/tests';
import { lastRunOf } from './log';

export const showCheckTests = defineOperation({
  name: 'brief.tests',
  summary: "One page of the tests of a task's check, the failed ones first",
  roles: MAY.read,
  runs: 'checkout',
  takesCurrentTask: true,
  input: listTests.input.omit({ id: true }).extend({ task: taskInput.optional(), run: z.string().optional() }),
  output: listTests.output,
  run: async (context, { task = context.knowledge.session, run, ...query }) =>
    call(listTests, context, { ...query, id: run ?? (await lastRunOf(context, task, query.check)) }),
});

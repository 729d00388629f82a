import * as z from 'zod';
import { reasonInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { choose, chosenSchema, placeInput } from './choose';

export const setToggle = defineOperation({
  name: 'toggles.set',
  summary: 'Record a value, with its reason, at one layer',
  roles: MAY.work,
  runs: 'checkout',
  input: placeInput.extend({ value: z.string().min(1, 'a value cannot be empty'), why: reasonInput.optional() }),
  output: chosenSchema,
  audit: {
    intent: ({ id, task }) => ({ subject: id, task }),
    outcome: ({ layer, at, team, before, after }) => ({ layer, at, team, before, after }),
  },
  run: (context, { value, why, ...input }) => choose(context, input, value, why),
});

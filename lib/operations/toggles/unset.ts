import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { choose, chosenSchema, placeInput } from './choose';

export const unsetToggle = defineOperation({
  name: 'toggles.unset',
  summary: 'Withdraw a value and its reason from one layer',
  roles: MAY.work,
  runs: 'checkout',
  input: placeInput,
  output: chosenSchema,
  audit: {
    intent: ({ id, task }) => ({ subject: id, task }),
    outcome: ({ layer, at, team, before, after }) => ({ layer, at, team, before, after }),
  },
  run: (context, input) => choose(context, input, null),
});

import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { changeInput } from './change';
import { choiceAudit, choose, chosenSchema } from './choose';
import { placeInput } from './place';

export const unsetToggle = defineOperation({
  name: 'toggles.unset',
  summary: 'Withdraw a value and its reason from one layer',
  roles: MAY.work,
  runs: 'checkout',
  input: placeInput.extend(changeInput.omit({ value: true }).shape),
  output: chosenSchema,
  audit: choiceAudit,
  run: (context, input) => choose(context, { ...input, value: null }),
});

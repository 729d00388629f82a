import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { changeInput, valueInput } from './change';
import { choiceAudit, choose, chosenSchema } from './choose';
import { placeInput } from './place';

export const setToggle = defineOperation({
  name: 'toggles.set',
  summary: 'Record a value, with its reason, at one layer',
  roles: MAY.work,
  runs: 'checkout',
  input: placeInput.extend({ ...changeInput.shape, value: valueInput }),
  output: chosenSchema,
  audit: choiceAudit,
  run: choose,
});

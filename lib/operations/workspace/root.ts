import * as z from 'zod';
import { noInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';

export const root = defineOperation({
  name: 'workspace.root',
  summary: 'The workspace root, and the rule that found it',
  roles: MAY.read,
  runs: 'checkout',
  input: noInput,
  output: z.object({ root: z.string(), source: z.string() }),
  run: ({ knowledge }) => knowledge.location,
});

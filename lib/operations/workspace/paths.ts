import * as z from 'zod';
import { noInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';

export const paths = defineOperation({
  name: 'workspace.paths',
  summary: 'The named folders that gates may use',
  roles: MAY.read,
  runs: 'checkout',
  input: noInput,
  output: z.record(z.string(), z.string()),
  run: ({ knowledge }) => Object.fromEntries(knowledge.workspace.paths),
});

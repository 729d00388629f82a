import * as z from 'zod';
import { declaredTargets } from '@/lib/engine/workspace/values';
import { noInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';

export const targets = defineOperation({
  name: 'workspace.targets',
  summary: 'The hosts that gates may use',
  roles: MAY.read,
  runs: 'checkout',
  input: noInput,
  output: z.array(z.record(z.string(), z.unknown())),
  api: { route: 'GET /targets', about: 'As `deck targets`.', list: true },
  run: ({ knowledge }) => declaredTargets(knowledge.workspace),
});

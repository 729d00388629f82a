import * as z from 'zod';
import { descriptorValue } from '@/lib/engine/workspace/values';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';

export const get = defineOperation({
  name: 'workspace.get',
  summary: 'One value of the descriptor, by dotted key',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ key: z.string().min(1, 'a key cannot be empty').max(1000) }),
  output: z.object({ key: z.string(), value: z.unknown() }),
  run: ({ knowledge }, { key }) => ({ key, value: descriptorValue(knowledge.workspace, key) }),
});

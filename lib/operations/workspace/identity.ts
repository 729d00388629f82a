import path from 'node:path';
import * as z from 'zod';
import { NEWCOMER } from '@/lib/engine/setup/newcomer';
import { ALL } from '@/lib/engine/workspace/selection';
import { noInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { isDeckError } from '@/lib/system/errors';

export const identity = defineOperation({
  name: 'workspace.identity',
  summary: 'What the workspace is called and where it is, even while its descriptor is broken',
  roles: MAY.read,
  runs: 'checkout',
  input: noInput,
  output: z.object({
    name: z.string(),
    root: z.string(),
    scope: z.string().nullable(),
    awaits_setup: z.boolean().default(false),
  }),
  run({ knowledge }) {
    const { root } = knowledge.location;
    const folder = path.basename(root);
    try {
      const { name, activeScope, source, descriptor } = knowledge.workspace;
      const awaits_setup = source === NEWCOMER && !descriptor.exists;
      return { awaits_setup, name: name && name !== ALL ? name : folder, root, scope: activeScope?.name ?? null };
    } catch (error) {
      if (!isDeckError(error)) throw error;
      return { name: folder, root, scope: null };
    }
  },
});

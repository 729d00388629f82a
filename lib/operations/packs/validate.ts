import * as z from 'zod';
import { validatePack as validate } from '@/lib/engine/packs/validate';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { resolvePath } from '@/lib/system/environment';
import { problemSchema } from '@/lib/system/problems';

export const validatePack = defineOperation({
  name: 'pack.validate',
  summary: "Check one pack's files, without a workspace",
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ dir: z.string().default('.') }),
  output: z.object({
    pack: z.string(),
    valid: z.boolean(),
    errors: z.array(problemSchema),
    warnings: z.array(problemSchema),
  }),
  run({ env }, { dir }) {
    const pack = resolvePath(env, env.cwd, dir);
    const { errors, warnings } = validate(pack);
    return { pack, valid: errors.length === 0, errors, warnings };
  },
});

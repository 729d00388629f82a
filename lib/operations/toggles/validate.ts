import * as z from 'zod';
import { validateToggles } from '@/lib/engine/toggles/validate';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { problemSchema } from '@/lib/system/problems';

export const checkToggles = defineOperation({
  name: 'toggles.validate',
  summary: 'What is wrong in the catalog, the profiles and the recorded choices',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ strict: z.boolean().default(false) }),
  output: z.object({
    ok: z.boolean(),
    strict: z.boolean(),
    errors: z.array(problemSchema),
    warnings: z.array(problemSchema),
  }),
  api: { route: 'GET /choices/validation', about: 'As `deck toggle validate`; read `ok`.', query: ['strict'] },
  run({ knowledge }, { strict }) {
    const { errors, warnings } = validateToggles(knowledge);
    return { ok: errors.length === 0 && !(strict && warnings.length > 0), strict, errors, warnings };
  },
});

import * as z from 'zod';
import { settingSchema } from '@/lib/engine/toggles/resolve';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { resolveContext, toggleContextInput, withTask } from './context';

export const getToggle = defineOperation({
  name: 'toggles.get',
  summary: "One toggle's value, for a script",
  // It gives a value from the caller's environment as it is, secret or not.
  roles: MAY.administer,
  action: "read a toggle's value for a script",
  runs: 'checkout',
  input: toggleContextInput.extend({ id: z.string() }),
  output: settingSchema.extend({ id: z.string() }),
  api: { route: 'GET /toggles/{id}/value', about: 'As `deck toggle get`.', query: ['repo', 'task', 'profile'] },
  async run(context, { id, ...input }) {
    const { toggles, repo } = resolveContext(context.knowledge, await withTask(context, input));
    const setting = toggles.get(id, repo);
    context.knowledge.warnings.push(...[toggles.problemWith(id, setting) ?? []].flat());
    return { id, ...setting };
  },
});

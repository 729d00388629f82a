import * as z from 'zod';
import { planSelection } from '@/lib/engine/workspace/select';
import { NO_SCOPE, selectionFile } from '@/lib/engine/workspace/selection';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { writeText } from '@/lib/system/files';

export const selectScope = defineOperation({
  name: 'scope.select',
  summary: 'Remember a workspace and scope on this machine',
  roles: MAY.administer,
  action: 'select a workspace or a scope',
  runs: 'checkout',
  input: z.object({ name: z.string(), force: z.boolean().default(false) }),
  output: z.object({ selected: z.string(), scope: z.string().nullable() }),
  async run({ env, knowledge }, { name, force }) {
    const { workspace, scope } = planSelection(env, name, force);
    await writeText(selectionFile(env), `${workspace}/${scope}\n`);
    if (env.vars.DECK_SCOPE && env.vars.DECK_SCOPE !== scope) {
      const message = `DECK_SCOPE is "${env.vars.DECK_SCOPE}" here, and wins over the selection.`;
      knowledge.warnings.push({ message, next: 'Unset it.' });
    }
    return { selected: `${workspace}/${scope}`, scope: scope === NO_SCOPE ? null : scope };
  },
});

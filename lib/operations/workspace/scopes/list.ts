import * as z from 'zod';
import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import { noInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { formatProblem } from '@/lib/system/problems';
import { scopeViewSchema, viewScope } from './view';

export const listScopes = defineOperation({
  name: 'scope.list',
  summary: 'The scopes, and where each one leaks',
  roles: MAY.read,
  runs: 'checkout',
  input: noInput,
  output: z.object({ active: z.string().nullable(), scopes: z.array(scopeViewSchema), problems: z.array(z.string()) }),
  api: { route: 'GET /scopes', about: 'As `deck scopes`.', list: 'scopes' },
  run({ knowledge }) {
    const { workspace } = knowledge;
    requireDescriptor(workspace);
    return {
      active: workspace.activeScope?.name ?? null,
      scopes: [...workspace.scopes.values()].map((scope) => viewScope(knowledge, scope)),
      problems: workspace.scopeProblems.map(formatProblem),
    };
  },
});

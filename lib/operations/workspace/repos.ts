import * as z from 'zod';
import { defaultRepos, requireDescriptor } from '@/lib/engine/workspace/workspace';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';

const text = z.string().nullable();

export const repos = defineOperation({
  name: 'workspace.repos',
  summary: 'The repositories of the active scope, or all, in declared order',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ downstream_only: z.boolean().default(false), buildable_only: z.boolean().default(false) }),
  output: z.object({
    scope: text,
    repos: z.array(
      z.object({ name: z.string(), path: text, dir: text, role: text, build_target: text, downstream: z.boolean() }),
    ),
  }),
  api: {
    route: 'GET /repos',
    about: 'As `deck repos`.',
    list: 'repos',
    query: ['downstream_only', 'buildable_only'],
  },
  run({ knowledge: { workspace } }, input) {
    requireDescriptor(workspace);
    const inScope = new Set(defaultRepos(workspace));
    return {
      scope: workspace.activeScope?.name ?? null,
      repos: [...workspace.repos.values()]
        .filter(
          ({ name, downstream }) => inScope.has(name) && !(downstream ? input.buildable_only : input.downstream_only),
        )
        .map((repo) => ({ ...repo, build_target: repo.buildTarget })),
    };
  },
});

import * as z from 'zod';
import { packIds, packsFor, readPacks } from '@/lib/engine/packs/load';
import { shippedName } from '@/lib/engine/workspace/shipped-packs';
import { requireRepo } from '@/lib/engine/workspace/workspace';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { problemSchema } from '@/lib/system/problems';

export const repoPacks = defineOperation({
  name: 'repos.packs',
  summary: 'The packs that apply to one repository, weakest first',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ repo: z.string() }),
  output: z.object({
    packs: z.array(
      z.object({
        id: z.string(),
        name: z.string(),
        dir: z.string(),
        shipped: z.string().nullable(),
        own: z.boolean(),
        scope: z.string().nullable(),
        /** Waiting for its scope to be active. */
        dormant: z.boolean(),
      }),
    ),
    problems: z.array(problemSchema),
  }),
  api: { route: 'GET /repos/{repo}/packs' },
  run({ knowledge }, { repo }) {
    const { workspace } = knowledge;
    requireRepo(workspace, repo);
    const set = knowledge.part(readPacks);
    const ids = packIds(set);
    const packs = [...packsFor(set, repo), ...set.dormant]
      .filter(({ scope }) => scope === null || workspace.scopes.get(scope)?.repos.includes(repo))
      .map((pack) => ({
        ...pack,
        id: ids.get(pack) ?? pack.name,
        shipped: shippedName(pack.dir) ?? null,
        own: pack.repo === repo,
        dormant: set.dormant.includes(pack),
      }));
    return { packs, problems: set.problems };
  },
});

import * as z from 'zod';
import { RUN_CHECKOUTS, Sites } from '@/lib/engine/checkout/sites';
import { requireRepo } from '@/lib/engine/workspace/workspace';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';

export const repoPath = defineOperation({
  name: 'workspace.path',
  summary: 'The folder of one repository',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ repo: z.string() }),
  output: z.object({ repo: z.string(), path: z.string() }),
  run({ knowledge: { workspace }, env }, { repo }) {
    const { dir } = requireRepo(workspace, repo);
    // Inside a gate, the folder in which its run has the repository.
    const inRun = env.vars[RUN_CHECKOUTS] ? new Sites(workspace).of(repo).dir : null;
    if (dir) return { repo, path: inRun ?? dir };
    const source = workspace.descriptor.sourceOf(['repos', repo]);
    throw new DeckError('invalid_file', `${repo} has no path.`, 'Add "path:" with its folder, from the root.', source);
  },
});

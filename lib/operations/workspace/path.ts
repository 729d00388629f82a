import * as z from 'zod';
import { hasWorktrees } from '@/lib/engine/workspace/find-checkout';
import { RUN_CHECKOUTS, UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { requireRepo } from '@/lib/engine/workspace/workspace';
import type { Context } from '@/lib/operations/context';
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
  async run(context, { repo }) {
    const { workspace } = context.knowledge;
    const { dir } = requireRepo(workspace, repo);
    if (dir) return { repo, path: (await inWorktree(context, repo)) ?? dir };
    const source = workspace.descriptor.sourceOf(['repos', repo]);
    throw new DeckError('invalid_file', `${repo} has no path.`, 'Add "path:" with its folder, from the root.', source);
  },
});

/** Inside a gate, the folder in which its run has the repository. Elsewhere, the one that holds the current task's work. */
async function inWorktree(context: Context, repo: string): Promise<string | null> {
  const { knowledge, env } = context;
  const location = new UnitLocator(knowledge.workspace).of(repo);
  if (env.pinned || !location.checkout || !hasWorktrees(location.checkout)) return null;
  if (env.vars[RUN_CHECKOUTS] !== undefined) return location.dir;
  const [{ currentTask }, { worktreesOfTask }] = await Promise.all([
    import('@/lib/operations/shared/task-id'),
    import('@/lib/operations/bundles/worktrees'),
  ]);
  return new UnitLocator(knowledge.workspace, await worktreesOfTask(context, await currentTask(context))).of(repo).dir;
}

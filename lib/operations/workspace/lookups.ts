import * as z from 'zod';
import { readPacks } from '@/lib/engine/packs/load';
import { declaredTargets, descriptorValue } from '@/lib/engine/workspace/descriptor-values';
import { hasWorktrees } from '@/lib/engine/workspace/find-checkout';
import { recordsDir } from '@/lib/engine/workspace/records-dir';
import { RUN_CHECKOUTS, RUN_STAGE, UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { defaultRepos, requireDescriptor, requireRepo } from '@/lib/engine/workspace/workspace';
import type { Context } from '@/lib/operations/context';
import { noInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';

const names = z.array(z.string());

export const showInfo = defineOperation({
  name: 'workspace.info',
  summary: 'The workspace at a glance',
  roles: MAY.read,
  runs: 'checkout',
  input: noInput,
  output: z.object({
    root: z.string(),
    source: z.string(),
    name: z.string().nullable(),
    state: z.string(),
    /** The folder of the database and the logs. */
    records: z.string(),
    descriptor: z.boolean(),
    descriptor_file: z.string(),
    repos: names,
    scope: z.string().nullable(),
    scopes: names,
    targets: z.array(z.record(z.string(), z.unknown())),
    packs_roots: names,
    packs: names,
  }),
  api: { route: 'GET /workspace', about: 'As `deck info`.' },
  run({ knowledge }) {
    const { workspace } = knowledge;
    const { packs, problems } = knowledge.part(readPacks);
    knowledge.warnings.push(...problems);
    return {
      root: workspace.root,
      source: workspace.source,
      name: workspace.name,
      state: workspace.stateDir,
      records: recordsDir(workspace.stateDir),
      descriptor: workspace.descriptor.exists,
      descriptor_file: workspace.descriptor.file,
      repos: [...workspace.repos.keys()],
      scope: workspace.activeScope?.name ?? null,
      scopes: [...workspace.scopes.keys()],
      targets: declaredTargets(workspace),
      packs_roots: workspace.packsRoots,
      packs: packs.map(({ dir }) => dir),
    };
  },
});

export const showRoot = defineOperation({
  name: 'workspace.root',
  summary: 'The workspace root, and the rule that found it',
  roles: MAY.read,
  runs: 'checkout',
  input: noInput,
  output: z.object({ root: z.string(), source: z.string() }),
  run: ({ knowledge }) => knowledge.location,
});

export const getDescriptorValue = defineOperation({
  name: 'workspace.get',
  summary: 'One value of the descriptor, by dotted key',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ key: z.string().min(1, 'a key cannot be empty').max(1000) }),
  output: z.object({ key: z.string(), value: z.unknown() }),
  run: ({ knowledge }, { key }) => ({ key, value: descriptorValue(knowledge.workspace, key) }),
});

const text = z.string().nullable();

export const listRepos = defineOperation({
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
  const [locator, stage] = [new UnitLocator(knowledge.workspace), env.vars[RUN_STAGE]];
  if (stage) {
    const { StageLocator } = await import('@/lib/engine/stage/locator');
    return new StageLocator(knowledge.workspace, locator, stage, []).of(repo).dir;
  }
  const location = locator.of(repo);
  if (env.pinned || !location.checkout || !hasWorktrees(location.checkout)) return null;
  if (env.vars[RUN_CHECKOUTS] !== undefined) return location.dir;
  const [{ currentTask }, { worktreesOfTask }] = await Promise.all([
    import('@/lib/operations/shared/task-id'),
    import('@/lib/operations/bundles/task-state'),
  ]);
  return new UnitLocator(knowledge.workspace, await worktreesOfTask(context, await currentTask(context))).of(repo).dir;
}

export const listPaths = defineOperation({
  name: 'workspace.paths',
  summary: 'The named folders that gates may use',
  roles: MAY.read,
  runs: 'checkout',
  input: noInput,
  output: z.record(z.string(), z.string()),
  run: ({ knowledge }) => Object.fromEntries(knowledge.workspace.paths),
});

export const listTargets = defineOperation({
  name: 'workspace.targets',
  summary: 'The hosts that gates may use',
  roles: MAY.read,
  runs: 'checkout',
  input: noInput,
  output: z.array(z.record(z.string(), z.unknown())),
  api: { route: 'GET /targets', about: 'As `deck targets`.', list: true },
  run: ({ knowledge }) => declaredTargets(knowledge.workspace),
});

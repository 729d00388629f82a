import path from 'node:path';
import * as z from 'zod';
import { discover, layoutSchema } from '@/lib/engine/import/layouts';
import { checkCollection } from '@/lib/engine/packs/collection';
import { withSchemas } from '@/lib/engine/schemas/link';
import { readDraft, withUnits } from '@/lib/engine/setup/draft';
import { planInit } from '@/lib/engine/setup/init';
import { applySetup } from '@/lib/engine/setup/new-collection';
import { builtInTemplate, planPack } from '@/lib/engine/setup/pack-scaffold';
import { ALL } from '@/lib/engine/workspace/selection';
import { layerDescriptor } from '@/lib/engine/workspace/workspace';
import type { Context } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { resolvePath } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { applyFiles, planText } from '@/lib/system/file-plan';
import { foldersIn, isFile, realPath } from '@/lib/system/files';
import { slug } from '@/lib/system/names';

const FIRST_CHOICES = `# The team's choices. "deck toggle set --team" writes here.
values:
  gate_level: build
reasons:
  gate_level: Chosen at set-up, when there was nothing to deploy to.
`;

export function requireOwnCheckouts({ knowledge }: Context): void {
  if (!knowledge.location.hosted) return;
  throw new DeckError(
    'refused',
    'A team server has no checkouts, and runs no gate.',
    'Run "deck serve" where the repositories are.',
  );
}

export const adoptWorkspace = defineOperation({
  name: 'workspace.adopt',
  summary: 'Start a collection for the repositories at this root, or join the one that describes them',
  roles: MAY.administer,
  runs: 'checkout',
  input: z.object({
    collection: z.string().trim().min(1, 'name a folder').default('deck-packs'),
    /** The paths of those to leave out. */
    without: z.array(z.string()).default([]),
    dry_run: z.boolean().default(false),
  }),
  output: z.object({
    collection: z.string(),
    /** The new collection, if it was made a git repository. */
    new_repository: z.string().nullable(),
    layouts: z.array(layoutSchema),
    repos: z.array(z.object({ name: z.string(), path: z.string() })),
  }),
  audit: { intent: ({ collection, dry_run }) => (dry_run ? null : { subject: collection }) },
  async run(context, { without, dry_run, ...input }) {
    requireOwnCheckouts(context);
    const { workspace, warnings } = context.knowledge;
    const { root } = workspace;
    if (workspace.descriptor.exists)
      throw new DeckError('conflict', 'This workspace is set up already.', 'Load the page again.');
    const env = { cwd: root, vars: { ...context.env.vars, DECK_ROOT: root } };
    const collection = resolvePath(env, root, input.collection);
    const folder = slug(path.basename(root)).replace(/^-+/, '');
    const name = folder && folder !== ALL ? folder : 'product';
    // Refuses the older, flat shape. A folder that is no collection yet becomes one.
    checkCollection({ name }, collection);

    const found = await discover({ root, vars: env.vars, collections: [realPath(collection)], warnings });
    const all = found.length > 0 ? found.flatMap(({ units }) => units) : [{ path: '.', name }];
    const descriptor = layerDescriptor(collection, name);
    const empty = readDraft(env, root, descriptor, builtInTemplate('workspace', 'workspace.yaml'));
    const draft = withUnits(
      env,
      empty,
      all.filter((unit) => !without.includes(unit.path)),
    );
    if (draft.repos.size === 0) throw new DeckError('invalid_input', 'No repository is ticked.', 'Tick one at least.');
    let repository: string | null = null;
    if (!dry_run) {
      const isDescribed = foldersIn(path.join(collection, '_workspaces')).some((each) =>
        isFile(layerDescriptor(collection, each)),
      );
      const dir = path.dirname(descriptor);
      const files = [
        planText(descriptor, draft.text),
        planText(path.join(dir, 'choices.yaml'), FIRST_CHOICES),
        ...planPack({ dir, name }),
      ];
      if (!isDescribed) repository = await applySetup(env, withSchemas(files), warnings);
      await applyFiles((await planInit(env, { force: false, packs_root: collection }, warnings)).files);
    }
    return {
      collection: input.collection,
      new_repository: repository,
      layouts: found.map(({ layout }) => layout),
      repos: [...draft.repos.values()].map(({ name, path }) => ({ name, path: path ?? '' })),
    };
  },
});

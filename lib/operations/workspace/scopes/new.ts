import path from 'node:path';
import * as z from 'zod';
import { clause } from '@/lib/engine/activity/wording';
import { checkCollection } from '@/lib/engine/packs/collection';
import { withSchemas } from '@/lib/engine/setup/json-schemas/link';
import { planPack, requireFolderName } from '@/lib/engine/setup/pack-scaffold';
import { scopeEdits, scopePlace } from '@/lib/engine/workspace/scope-edits';
import { ALL, NO_SCOPE, parseSelection } from '@/lib/engine/workspace/selection';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { applyFiles, fileChangeSchema, planEdits } from '@/lib/system/file-plan';
import { isDirectory } from '@/lib/system/files';
import { readYaml } from '@/lib/system/yaml-read';

export const newScope = defineOperation({
  name: 'scope.new',
  summary: 'Create a layer in the first collection, and declare its scope',
  roles: MAY.decide,
  action: 'make a scope',
  runs: 'checkout',
  input: z.object({
    name: z.string(),
    repos: z.array(z.string()).default([]),
    title: z.string().optional(),
    force: z.boolean().default(false),
  }),
  output: z.object({
    layer: z.string(),
    scope: z.string().nullable(),
    path: z.string(),
    files: z.array(fileChangeSchema),
  }),
  audit: { intent: ({ name, repos }) => ({ subject: name, detail: { repos } }) },
  wording: {
    verb: ['create', 'created'],
    object: (act) => `the scope ${act.subject}${clause(' with ', act.get('repos'))}`,
    about: 'scope',
  },
  async run({ knowledge: { workspace, warnings } }, input) {
    const { workspace: owner, scope } = parseSelection(input.name);
    const layer = `${requireFolderName('workspace', owner)}/${requireFolderName('scope', scope)}`;
    const [collection] = workspace.packsRoots;
    if (!collection) {
      const next = `Set "packs_root" in ${workspace.machine.file}, or declare the scope alone: "deck scope add-repos ${scope} REPO".`;
      throw new DeckError('not_found', 'This workspace has no collection to hold the layer.', next);
    }
    const problem = checkCollection(workspace, collection);
    if (problem && !isDirectory(collection))
      throw new DeckError('not_found', problem.message, problem.next, problem.source);
    const dir = path.join(collection, '_workspaces', layer);
    if (isDirectory(dir) && !input.force) {
      const next = `Run "deck scope add-repos ${layer} REPO", or add --force to fill in the files that it lacks.`;
      throw new DeckError('conflict', `The layer ${layer} exists.`, next, { file: dir });
    }
    const isLoaded = owner === ALL || owner === workspace.name;
    if (!isLoaded) {
      warnings.push({
        message: `This workspace does not load the layers of "${owner}".`,
        next: `Its own are named ${workspace.name ?? ALL}/${scope}.`,
      });
    }
    const place =
      input.repos.length > 0 || (isLoaded && scope !== NO_SCOPE) ? scopePlace(workspace, scope, input) : null;
    const files = [
      ...withSchemas(planPack({ dir, name: layer, description: input.title })),
      ...(place ? [planEdits(place.file, scopeEdits(readYaml(place.file), place.keys, input))] : []),
    ];
    await applyFiles(files);
    return { layer, scope: place ? scope : null, path: dir, files };
  },
});

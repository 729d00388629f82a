import path from 'node:path';
import * as z from 'zod';
import { withSchemas } from '@/lib/engine/setup/json-schemas';
import { applySetup } from '@/lib/engine/setup/new-collection';
import { planPack, requireFolderName, templateFile, templateFrom } from '@/lib/engine/setup/templates';
import { requireScope } from '@/lib/engine/workspace/scopes';
import { parseSelection } from '@/lib/engine/workspace/selection';
import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import { auditIfInWorkspace } from '@/lib/operations/audit';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { type Environment, resolvePath } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { fileChangeSchema, planText } from '@/lib/system/file-plan';
import { isInside, namesIn } from '@/lib/system/files';

function packDir(env: Environment, { name, dir }: { name: string; dir?: string | undefined }): string {
  const layer = name.includes('/') ? parseSelection(name) : null;
  const parts = (layer ? [layer.workspace, layer.scope] : [name]).map((part) => requireFolderName('pack', part));
  return resolvePath(env, env.cwd, dir ?? path.join(layer ? '_workspaces' : '_repos', ...parts));
}

export const newPack = defineOperation({
  name: 'pack.new',
  summary: 'Scaffold a pack',
  roles: MAY.administer,
  action: 'make a pack',
  runs: 'checkout',
  input: z.object({
    name: z.string(),
    dir: z.string().optional(),
    description: z.string().optional(),
    from_workspace: z.boolean().default(false),
    scope: z.string().optional(),
    force: z.boolean().default(false),
  }),
  output: z.object({
    pack: z.string(),
    path: z.string(),
    files: z.array(fileChangeSchema),
    /** The new collection, if it was made a git repository. */
    new_repository: z.string().nullable(),
    left_out: z.array(z.string()),
  }),
  audit: {
    intent(input, { env, knowledge }) {
      const dir = packDir(env, input);
      return auditIfInWorkspace(dir, () => knowledge.workspace.packsRoots.some((root) => isInside(root, dir)));
    },
  },
  wording: { verb: ['scaffold', 'scaffolded'], object: ({ subject }) => `a pack at ${subject}`, about: 'packs' },
  async run({ env, knowledge }, input) {
    const dir = packDir(env, input);
    if (namesIn(dir).length > 0 && !input.force) {
      const next = 'Choose another name or --dir, or add --force to fill in the files that it lacks.';
      throw new DeckError('conflict', 'This folder is not empty.', next, { file: dir });
    }
    if (input.scope) requireScope(knowledge.workspace.scopes, input.scope);
    if (input.scope && /\/_repos\/[^/]+(\/[^/]+)?$|\/_workspaces\/[^/]+\/[^/]+$/.test(dir)) {
      knowledge.warnings.push({
        message:
          'Inside a collection the folder decides when a pack loads; "scope" counts only for a pack listed under "packs".',
        next: `For a layer of that scope, run "deck scope new ${input.scope}".`,
      });
    }
    if (input.from_workspace) requireDescriptor(knowledge.workspace);
    const seed = input.from_workspace ? templateFrom(knowledge.workspace) : null;
    const files = withSchemas([
      ...planPack({ ...input, dir }),
      ...(seed ? [planText(templateFile(dir, 'workspace.yaml'), seed.text, true)] : []),
    ]);
    const repository = await applySetup(env, files, knowledge.warnings);
    return { pack: input.name, path: dir, files, new_repository: repository, left_out: seed?.leftOut ?? [] };
  },
});

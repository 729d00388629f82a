import * as z from 'zod';
import { discoverOne, layoutSchema } from '@/lib/engine/setup/import/layouts';
import { importedSchema, matchUnits, registryEdits } from '@/lib/engine/setup/import/registry';
import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { applyFiles, planEdits } from '@/lib/system/file-plan';
import { realPath } from '@/lib/system/files';

export const importLayout = defineOperation({
  name: 'workspace.import',
  summary: 'Derive the registry from the layout on disk, and merge it into the descriptor',
  roles: MAY.decide,
  action: 'import repositories',
  runs: 'checkout',
  input: z.object({ layout: z.string().optional(), write: z.boolean().default(false) }),
  output: z.object({
    layout: layoutSchema,
    descriptor: z.string().nullable(),
    written: z.boolean(),
    repos: z.array(importedSchema),
    /** Registered, and not in the layout. They stay. */
    kept: z.array(z.string()),
  }),
  audit: {
    intent: ({ write }, { knowledge: { workspace } }) =>
      write && workspace.descriptor.exists ? { subject: workspace.descriptor.file } : null,
    outcome: ({ repos }) => ({ repos: repos.filter(({ change }) => change !== 'unchanged').map(({ name }) => name) }),
  },
  wording: {
    verb: ['import', 'imported'],
    object: ({ get }) => `${get('repos') || 'the repositories on disk'} into the descriptor`,
    about: 'graph',
  },
  async run({ env, knowledge }, { layout: named, write }) {
    const { workspace, warnings } = knowledge;
    if (write) requireDescriptor(workspace);
    const search = { root: workspace.root, vars: env.vars, collections: workspace.packsRoots.map(realPath), warnings };
    const { layout, units } = await discoverOne(search, named, 'deck import');
    const { descriptor } = workspace;
    const repos = matchUnits(workspace, units);
    if (write) await applyFiles([planEdits(descriptor.file, registryEdits(descriptor, repos))]);
    const found = new Set(repos.map(({ name }) => name));
    const kept = [...workspace.repos.keys()].filter((name) => !found.has(name));
    return { layout, descriptor: descriptor.exists ? descriptor.file : null, written: write, repos, kept };
  },
});

import * as z from 'zod';
import { readPacks } from '@/lib/engine/packs/load';
import { recordsDir } from '@/lib/engine/workspace/records-dir';
import { declaredTargets } from '@/lib/engine/workspace/values';
import { noInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';

const names = z.array(z.string());

export const info = defineOperation({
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

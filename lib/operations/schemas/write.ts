import path from 'node:path';
import * as z from 'zod';
import type { Knowledge } from '@/lib/engine/knowledge';
import { readPacks } from '@/lib/engine/packs/load';
import { shippedName } from '@/lib/engine/packs/shipped';
import { FILE_KINDS } from '@/lib/engine/schemas/kinds';
import { planSchemas } from '@/lib/engine/schemas/link';
import { templateFile } from '@/lib/engine/setup/workspace-template';
import { choicesFile, teamChoicesFile } from '@/lib/engine/toggles/choices';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { auditIfInWorkspace } from '@/lib/operations/setup/audit';
import { resolvePath } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { applyFiles, fileChangeSchema } from '@/lib/system/file-plan';

export const writeSchemas = defineOperation({
  name: 'schema.write',
  summary: "Point each YAML file at a copy of its schema, and bring the copies up to this deck's",
  roles: MAY.administer,
  runs: 'checkout',
  input: z.object({ dir: z.string().optional(), check: z.boolean().default(false) }),
  output: z.object({ check: z.boolean(), files: z.array(fileChangeSchema) }),
  audit: {
    intent: ({ dir, check }, { knowledge }) =>
      auditIfInWorkspace('schemas', () => !check && dir === undefined && knowledge.workspace.descriptor.exists),
  },
  async run({ env, knowledge }, { dir, check }) {
    const pack = dir === undefined ? undefined : resolvePath(env, env.cwd, dir);
    const files = planSchemas(pack ? filesOfPack(pack) : filesOfWorkspace(knowledge));
    if (pack && files.length === 0) {
      throw new DeckError('not_found', 'No file here takes a schema.', "Name a pack's own folder.", { file: pack });
    }
    if (!check) await applyFiles(files);
    return { check, files: files.filter(({ change }) => change !== 'kept') };
  },
});

const filesOfPack = (dir: string): string[] => [
  ...FILE_KINDS.flatMap(({ files }) => files.map((file) => path.join(dir, file))),
  templateFile(dir, 'workspace.yaml'),
  templateFile(dir, 'toggles.yaml'),
];

function filesOfWorkspace(knowledge: Knowledge): string[] {
  const { workspace } = knowledge;
  const { packs, dormant } = knowledge.part(readPacks);
  return [
    workspace.descriptor.file,
    workspace.machine.file,
    teamChoicesFile(workspace),
    choicesFile(workspace, { layer: 'workspace', name: null, team: false }),
    ...[...packs, ...dormant].flatMap(({ dir }) => (shippedName(dir) ? [] : filesOfPack(dir))),
  ];
}

import * as z from 'zod';
import { filesOfPack, filesOfWorkspace } from '@/lib/engine/setup/json-schemas/files';
import { planSchemas } from '@/lib/engine/setup/json-schemas/link';
import { auditIfInWorkspace } from '@/lib/operations/audit';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { resolvePath } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { applyFiles, fileChangeSchema } from '@/lib/system/file-plan';

export const writeSchemas = defineOperation({
  name: 'schema.write',
  summary: "Point each YAML file at a copy of its schema, and bring the copies up to this deck's",
  roles: MAY.administer,
  action: 'write the schemas of the files',
  runs: 'checkout',
  input: z.object({ dir: z.string().optional(), check: z.boolean().default(false) }),
  output: z.object({ check: z.boolean(), files: z.array(fileChangeSchema) }),
  audit: {
    intent: ({ dir, check }, { knowledge }) =>
      auditIfInWorkspace('schemas', () => !check && dir === undefined && knowledge.workspace.descriptor.exists),
  },
  wording: { verb: ['write', 'wrote'], object: () => 'the schemas of the files' },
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

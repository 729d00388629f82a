import * as z from 'zod';
import { FILE_KINDS, filesOfPack, filesOfWorkspace, jsonSchemaOf, planSchemas } from '@/lib/engine/setup/json-schemas';
import { auditIfInWorkspace } from '@/lib/operations/audit';
import { noInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { resolvePath } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { applyFiles, fileChangeSchema } from '@/lib/system/file-plan';
import { unknownName } from '@/lib/system/nearest';

export const listSchemas = defineOperation({
  name: 'schema.list',
  summary: 'The kinds of file that have a JSON Schema',
  roles: MAY.read,
  runs: 'checkout',
  input: noInput,
  output: z.array(z.object({ name: z.string(), title: z.string(), files: z.array(z.string()) })),
  api: { route: 'GET /schemas', open: true, about: 'As `deck schema list`.' },
  run: () => [...FILE_KINDS],
});

export const showSchema = defineOperation({
  name: 'schema.show',
  summary: 'The JSON Schema of one kind of file',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ name: z.string() }),
  output: z.record(z.string(), z.unknown()),
  api: { route: 'GET /schemas/{name}', open: true, about: 'As `deck schema show`.' },
  run(_, { name }) {
    const kind = FILE_KINDS.find((each) => [each.name, `${each.name}.json`].includes(name));
    if (!kind)
      throw unknownName(
        'schema',
        name,
        FILE_KINDS.map((each) => each.name),
      );
    return jsonSchemaOf(kind);
  },
});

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

import * as z from 'zod';
import { jsonSchemaOf } from '@/lib/engine/setup/json-schemas/generate';
import { FILE_KINDS } from '@/lib/engine/setup/json-schemas/kinds';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { unknownName } from '@/lib/system/nearest';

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

import * as z from 'zod';
import { FILE_KINDS } from '@/lib/engine/setup/json-schemas/kinds';
import { noInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';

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

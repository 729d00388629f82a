import * as z from 'zod';
import { MAY } from '@/lib/operations/roles';
import { callByName, requestSchema } from '@/lib/server/api/by-name';
import { route } from '@/lib/server/api/route';
import { described } from '@/lib/server/api/spec';
import { problemSchema } from '@/lib/system/problems';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: described(
    {
      summary: 'Any operation that runs where the records are, by its name',
      about:
        'What the CLI calls. Each operation has its own roles. The other routes give its name as `x-operation`, and are the ones to write against.',
      roles: MAY.read,
      input: requestSchema,
      body: ['input', 'scope', 'session', 'as_agent'],
      output: z.object({ result: z.unknown(), warnings: z.array(problemSchema) }),
    },
    callByName,
  ),
});

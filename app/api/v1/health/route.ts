import * as z from 'zod';
import { json, route } from '@/lib/server/api/route';
import { described } from '@/lib/server/api/spec';
import { VERSION } from '@/lib/system/package';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: described(
    {
      summary: 'Whether the server is up, and its version',
      roles: 'anyone',
      output: z.object({ status: z.literal('ok'), version: z.string() }),
    },
    () => json({ status: 'ok', version: VERSION }),
  ),
});

import * as z from 'zod';
import { openApiDocument } from '@/lib/server/api/openapi';
import { json, route } from '@/lib/server/api/route';
import { described } from '@/lib/server/api/spec';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: described(
    {
      summary: 'This API, as an OpenAPI 3.1 document',
      roles: 'anyone',
      output: z.looseObject({ openapi: z.string() }),
    },
    async () => json(await openApiDocument()),
  ),
});

import { listSchemas } from '@/lib/operations/setup/list-schemas';
import { openEndpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: openEndpoint(listSchemas, {
    about: 'As `deck schema list`.',
  }),
});

import { showSchema } from '@/lib/operations/schemas/show';
import { openEndpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: openEndpoint(showSchema, {
    about: 'As `deck schema show`.',
  }),
});

import { showSchema } from '@/lib/operations/setup/show-schema';
import { openEndpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: openEndpoint(showSchema, {
    about: 'As `deck schema show`.',
  }),
});

import { impact } from '@/lib/operations/graph/impact';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(impact, {
    about: 'As `deck impact`.',
    query: ['why'],
  }),
});

import { removeEdge } from '@/lib/operations/graph/edges/change';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  DELETE: endpoint(removeEdge, {
    about: 'As `deck edge remove`.',
    query: ['couple', 'dry_run', 'effect'],
  }),
});

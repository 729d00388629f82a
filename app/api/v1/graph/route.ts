import { explore } from '@/lib/operations/graph/explore';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(explore, { query: ['repos', 'scope', 'search', 'page'] }),
});

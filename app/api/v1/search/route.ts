import { searchWorkspace } from '@/lib/operations/workspace/search';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(searchWorkspace, { about: 'Up to six of each kind, as the command palette shows them.', query: ['q'] }),
});

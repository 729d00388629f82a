import { createShare, listShares } from '@/lib/operations/shares/links';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listShares, { about: 'As `deck share list`.', query: ['task'] }),
  POST: endpoint(createShare, { about: 'As `deck share create`.', body: ['task', 'days', 'note', 'output'] }),
});

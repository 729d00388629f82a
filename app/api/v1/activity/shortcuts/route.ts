import { listShortcuts } from '@/lib/operations/activity/shortcuts';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listShortcuts, { query: ['person', 'task', 'kind', 'page', 'limit'] }),
});

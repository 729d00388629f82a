import { listActivity } from '@/lib/operations/activity/list';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listActivity, { query: ['person', 'task', 'kind', 'before', 'limit'] }),
});

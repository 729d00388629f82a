import { listRuns } from '@/lib/operations/runs/list';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listRuns, { query: ['task', 'repo', 'before', 'limit'] }),
});

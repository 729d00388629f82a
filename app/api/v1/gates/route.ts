import { listGates } from '@/lib/operations/gates/list';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listGates, { query: ['repos', 'level', 'task'] }),
});

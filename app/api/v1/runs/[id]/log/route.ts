import { readLog } from '@/lib/operations/runs/log';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(readLog, { query: ['check', 'from', 'before', 'line', 'end'] }),
});

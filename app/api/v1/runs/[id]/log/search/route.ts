import { searchLog } from '@/lib/operations/runs/log';
import { byCursor } from '@/lib/server/api/paging';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(searchLog, {
    paging: byCursor('from'),
    query: ['check', 'q', 'from'],
  }),
});

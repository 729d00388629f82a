import { listMetrics } from '@/lib/operations/metrics/list';
import { bySlice } from '@/lib/server/api/paging';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listMetrics, {
    about: 'As `deck metrics list`.',
    paging: bySlice('series'),
  }),
});

import { listDeliveries } from '@/lib/operations/notifications/deliveries';
import { byCursor } from '@/lib/server/api/paging';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listDeliveries, {
    about: 'As `deck notify log`.',
    query: ['channel', 'state', 'before', 'limit'],
    paging: byCursor(),
  }),
});

import { order } from '@/lib/operations/graph/order';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(order, {
    about: 'As `deck order`.',
    query: ['repos'],
  }),
});

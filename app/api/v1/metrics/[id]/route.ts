import { showMetric } from '@/lib/operations/metrics/show';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(showMetric, {
    about: 'As `deck metrics show`.',
    query: ['repo', 'limit'],
  }),
});

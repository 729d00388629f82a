import { showMetric } from '@/lib/operations/metrics/show';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(showMetric, { query: ['repo', 'limit'] }),
});

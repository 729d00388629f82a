import { chartMetric } from '@/lib/operations/metrics/chart';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(chartMetric, { query: ['repo', 'range'] }),
});

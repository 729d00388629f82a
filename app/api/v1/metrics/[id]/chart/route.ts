import { chartMetric } from '@/lib/operations/metrics/chart';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(chartMetric, {
    about: "The chart's points by run, and each repository's trend.",
    query: ['repo', 'range'],
  }),
});

import { exportMetrics } from '@/lib/operations/metrics/export';
import { endpoint, route } from '@/lib/server/api/route';
import { csvFile } from '@/lib/server/api/text';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(exportMetrics, {
    about: 'As `deck metrics export`, as `text/csv` with a byte-order mark.',
    produces: 'text/csv',
    query: ['id', 'repo', 'q'],
    reply: ({ csv }) => csvFile(csv, 'metrics.csv'),
  }),
});

import { listMetrics } from '@/lib/operations/metrics/list';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({ GET: endpoint(listMetrics) });

import { waive } from '@/lib/operations/bundles/waive';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(waive, { body: ['blocker', 'reason', 'inputs'] }),
});

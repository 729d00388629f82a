import { listBundles } from '@/lib/operations/bundles/list';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listBundles, { query: ['page', 'limit', 'state'] }),
});

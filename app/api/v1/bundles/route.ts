import { listBundles } from '@/lib/operations/bundles/list';
import { byNumber } from '@/lib/server/api/paging';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listBundles, {
    paging: byNumber((list) => list),
    query: ['page', 'limit', 'state'],
  }),
});

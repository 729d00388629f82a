import { targets } from '@/lib/operations/workspace/targets';
import { bySlice } from '@/lib/server/api/paging';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(targets, {
    about: 'As `deck targets`.',
    paging: bySlice(),
  }),
});

import { listPacks } from '@/lib/operations/packs/list';
import { bySlice } from '@/lib/server/api/paging';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listPacks, {
    about: 'As `deck packs`.',
    paging: bySlice('packs'),
    query: ['repo'],
  }),
});

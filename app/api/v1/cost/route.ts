import { listCosts } from '@/lib/operations/cost/show';
import { bySlice } from '@/lib/server/api/paging';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listCosts, {
    about: 'What `deck cost --task` has recorded. A task that is not listed has an unknown cost.',
    paging: bySlice('tasks'),
  }),
});

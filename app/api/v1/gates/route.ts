import { listGates } from '@/lib/operations/gates/list';
import { bySlice } from '@/lib/server/api/paging';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listGates, {
    about: 'As `deck gate list`.',
    paging: bySlice('gates'),
    query: ['repos', 'level', 'task'],
  }),
});

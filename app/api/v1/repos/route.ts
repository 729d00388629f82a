import { repos } from '@/lib/operations/workspace/repos';
import { bySlice } from '@/lib/server/api/paging';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(repos, {
    about: 'As `deck repos`.',
    paging: bySlice('repos'),
    query: ['downstream_only', 'buildable_only'],
  }),
});

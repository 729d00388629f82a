import { listToggles } from '@/lib/operations/toggles/list';
import { bySlice } from '@/lib/server/api/paging';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listToggles, {
    about: 'As `deck toggle list`.',
    paging: bySlice('toggles'),
    query: ['repo', 'task', 'profile', 'stage', 'group'],
  }),
});

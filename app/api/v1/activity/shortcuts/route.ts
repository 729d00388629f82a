import { listShortcuts } from '@/lib/operations/activity/shortcuts';
import { byNumber } from '@/lib/server/api/paging';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listShortcuts, {
    about: 'As `deck activity --shortcuts`. With any `problems`, the list is incomplete.',
    paging: byNumber((list) => list),
    query: ['person', 'task', 'kind', 'page', 'limit'],
  }),
});

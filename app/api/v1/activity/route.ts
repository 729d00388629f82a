import { listActivity } from '@/lib/operations/activity/list';
import { byCursor } from '@/lib/server/api/paging';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listActivity, {
    about: 'As `deck activity`.',
    paging: byCursor(),
    query: ['person', 'task', 'kind', 'before', 'limit'],
  }),
});

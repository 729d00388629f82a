import { toggleHistory } from '@/lib/operations/toggles/history';
import { byCursor } from '@/lib/server/api/paging';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(toggleHistory, {
    about: 'As `deck toggle history`.',
    paging: byCursor(),
    query: ['id', 'limit', 'before'],
  }),
});

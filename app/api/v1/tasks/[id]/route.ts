import { showTask } from '@/lib/operations/board/show';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(showTask, {
    about: 'As `deck board show`.',
    query: ['freshness'],
  }),
});

import { taskOutlook } from '@/lib/operations/board/outlook';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(taskOutlook, {
    about: 'The task, its collisions and its dependencies.',
    query: ['freshness'],
  }),
});

import { claimNext, nextTask } from '@/lib/operations/board/next';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(nextTask, {
    about: 'As `deck board next`.',
    query: ['freshness'],
  }),
  POST: endpoint(claimNext, {
    about: 'As `deck board next --claim`.',
    body: ['who', 'yes'],
  }),
});

import { claimNext, nextTask } from '@/lib/operations/board/next';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(nextTask, { query: ['freshness'] }),
  POST: endpoint(claimNext, { body: ['who', 'yes'] }),
});

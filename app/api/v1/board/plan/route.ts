import { planBoard } from '@/lib/operations/board/plan';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(planBoard, {
    about: 'As `deck board plan`.',
    query: ['parallelism', 'freshness'],
  }),
});

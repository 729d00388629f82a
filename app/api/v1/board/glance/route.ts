import { glanceAtBoard } from '@/lib/operations/board/glance';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(glanceAtBoard, { query: ['freshness'] }),
});

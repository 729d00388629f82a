import { viewBoard } from '@/lib/operations/board/view';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(viewBoard, { query: ['view', 'repo', 'holder', 'status', 'q', 'page', 'freshness'] }),
});

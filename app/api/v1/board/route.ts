import { listBoard } from '@/lib/operations/board/list';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({ GET: endpoint(listBoard, { query: ['freshness'] }) });

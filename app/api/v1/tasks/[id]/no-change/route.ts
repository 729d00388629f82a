import { markUnchanged } from '@/lib/operations/board/no-change';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(markUnchanged, { body: ['repo', 'reason'] }),
});

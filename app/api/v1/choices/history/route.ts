import { toggleHistory } from '@/lib/operations/toggles/history';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(toggleHistory, { query: ['id', 'limit', 'before'] }),
});

import { whyApart } from '@/lib/operations/board/why';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(whyApart, { query: ['a', 'b', 'freshness'] }),
});

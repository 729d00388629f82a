import { whyApart } from '@/lib/operations/board/why';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(whyApart, {
    about: 'As `deck board why`.',
    query: ['a', 'b', 'freshness'],
  }),
});

import { markUnchanged } from '@/lib/operations/board/no-change';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(markUnchanged, {
    about: 'As `deck board no-change`; a `null` reason takes it back.',
    body: ['repo', 'reason'],
  }),
});

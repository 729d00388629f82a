import { searchSettled } from '@/lib/operations/ask/search';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(searchSettled, {
    about: 'As `deck ask search`.',
    query: ['query', 'task', 'limit'],
  }),
});

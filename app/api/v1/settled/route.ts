import { searchSettled } from '@/lib/operations/consultations/search';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(searchSettled, {
    about: 'As `deck ask search`.',
    query: ['query', 'task', 'limit'],
  }),
});

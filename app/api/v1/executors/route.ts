import { listExecutors } from '@/lib/operations/advisors/list';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listExecutors, { about: 'As `deck advisor list`, on the server.' }),
});

import { pickExecutor } from '@/lib/operations/advisors/list';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(pickExecutor, { about: 'As `deck advisor pick`.', query: ['task'] }),
});

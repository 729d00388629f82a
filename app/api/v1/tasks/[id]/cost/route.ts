import { showCost } from '@/lib/operations/cost/show';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(showCost, { about: 'The sum of what `deck cost --task` has recorded for it, on every machine.' }),
});

import { showAdvice } from '@/lib/operations/advisors/records';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(showAdvice, { about: 'As `deck advisor show`.' }),
});

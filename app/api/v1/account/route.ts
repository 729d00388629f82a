import { whoAmI } from '@/lib/operations/accounts/roster';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(whoAmI),
});

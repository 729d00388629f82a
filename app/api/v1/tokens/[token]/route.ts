import { revokeToken } from '@/lib/operations/accounts/tokens';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  DELETE: endpoint(revokeToken, { about: 'As `deck token revoke`, by id or name.' }),
});

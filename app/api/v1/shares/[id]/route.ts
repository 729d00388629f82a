import { revokeShare } from '@/lib/operations/shares/links';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  DELETE: endpoint(revokeShare, { about: 'As `deck share revoke`.' }),
});

import { linkBadge, unlinkBadge } from '@/lib/operations/bundles/badge';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  PUT: endpoint(linkBadge, { about: 'As `deck badge`.' }),
  DELETE: endpoint(unlinkBadge, { about: 'As `deck badge --revoke`.' }),
});

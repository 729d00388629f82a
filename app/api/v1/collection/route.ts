import { showCollection } from '@/lib/operations/hosting/collection/status';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(showCollection, { about: 'As `deck collection status`.' }),
});

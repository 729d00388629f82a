import { packSources } from '@/lib/operations/packs/sources';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(packSources, {
    about: 'As `deck pack sources`.',
  }),
});

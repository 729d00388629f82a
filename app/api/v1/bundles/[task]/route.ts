import { showBundle } from '@/lib/operations/bundles/show';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(showBundle, { query: ['pr', 'repo'] }),
});

import { storedBundle } from '@/lib/operations/bundles/stored';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(storedBundle),
});

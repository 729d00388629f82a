import { repoPacks } from '@/lib/operations/workspace/repos/packs';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(repoPacks),
});

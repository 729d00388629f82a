import { repoGates } from '@/lib/operations/workspace/repos/gates';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(repoGates),
});

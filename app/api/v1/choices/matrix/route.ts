import { toggleMatrix } from '@/lib/operations/toggles/matrix';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(toggleMatrix, { query: ['task', 'profile', 'page'] }),
});

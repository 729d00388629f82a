import { listChoices } from '@/lib/operations/toggles/choices';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listChoices, { query: ['id', 'repo', 'task', 'profile'] }),
});

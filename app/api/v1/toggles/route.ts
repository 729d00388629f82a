import { listToggles } from '@/lib/operations/toggles/list';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listToggles, { query: ['repo', 'task', 'profile', 'stage', 'group'] }),
});

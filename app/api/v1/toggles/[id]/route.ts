import { explainToggle } from '@/lib/operations/toggles/explain';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(explainToggle, { query: ['repo', 'task', 'profile'] }),
});

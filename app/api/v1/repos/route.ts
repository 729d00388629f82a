import { repos } from '@/lib/operations/workspace/repos';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(repos, { query: ['downstream_only', 'buildable_only'] }),
});

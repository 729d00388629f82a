import { addEdge } from '@/lib/operations/edges/change';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(addEdge, { body: ['from', 'to', 'couple', 'replace', 'dry_run', 'effect'] }),
});

import { addEdge } from '@/lib/operations/graph/edges/change';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(addEdge, {
    about: "As `deck edge add`. With a dry run's `effect`, it is refused if the effect would now differ.",
    body: ['from', 'to', 'couple', 'replace', 'dry_run', 'effect'],
  }),
});

import { recordFact } from '@/lib/operations/consultations/statements';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(recordFact, {
    about: 'As `deck ask fact`.',
    body: ['text', 'source', 'task', 'context'],
  }),
});

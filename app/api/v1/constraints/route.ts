import { proposeConstraint } from '@/lib/operations/consultations/statements';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(proposeConstraint, {
    about: 'As `deck ask constrain`.',
    body: ['text', 'risk', 'task', 'context'],
  }),
});

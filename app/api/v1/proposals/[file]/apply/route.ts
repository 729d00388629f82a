import { applyProposal } from '@/lib/operations/proposals/apply';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(applyProposal, {
    about: 'As `deck propose apply`. Gates need an admin.',
    body: ['into', 'confidence', 'items', 'yes', 'effect'],
  }),
});

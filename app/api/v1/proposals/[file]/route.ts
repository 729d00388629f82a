import { showProposal } from '@/lib/operations/proposals/show';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(showProposal, { about: 'As `deck propose show`.' }),
});

import { proposeFromHistory } from '@/lib/operations/proposals/from-history';
import { listProposals } from '@/lib/operations/proposals/show';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listProposals, { about: 'As `deck propose list`.' }),
  POST: endpoint(proposeFromHistory, { about: 'As `deck propose impacts --from-history`.', body: ['repos'] }),
});

import { reportGates } from '@/lib/operations/gates/report';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(reportGates, {
    about: 'As `deck gate report`.',
  }),
});

import { showRepo } from '@/lib/operations/workspace/repos/show';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(showRepo, {
    about: 'One repository, with its edges in both directions.',
  }),
});

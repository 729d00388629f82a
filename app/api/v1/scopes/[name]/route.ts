import { showScope } from '@/lib/operations/workspace/scopes/show';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(showScope, {
    about: 'As `deck scope NAME`.',
  }),
});

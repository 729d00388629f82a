import { listScopes } from '@/lib/operations/workspace/scopes/list';
import { bySlice } from '@/lib/server/api/paging';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listScopes, {
    about: 'As `deck scopes`.',
    paging: bySlice('scopes'),
  }),
});

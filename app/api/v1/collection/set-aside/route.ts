import { setAsideEdits } from '@/lib/operations/hosting/collection/fetch';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(setAsideEdits, { about: 'As `deck collection set-aside`.' }),
});

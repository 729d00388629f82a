import { info } from '@/lib/operations/workspace/info';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(info, {
    about: 'As `deck info`.',
  }),
});

import { claimTask } from '@/lib/operations/board/claim';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(claimTask, {
    about: 'As `deck board claim`.',
    body: ['who', 'repos', 'yes', 'force', 'why'],
  }),
});

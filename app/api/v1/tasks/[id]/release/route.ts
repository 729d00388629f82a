import { releaseTask } from '@/lib/operations/board/release';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(releaseTask, {
    about: 'As `deck board release`.',
    body: ['who', 'yes', 'force', 'why'],
  }),
});

import { openPulls } from '@/lib/operations/pulls/open';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(openPulls, {
    about: 'As `deck bundle --open-pr`. Read each outcome in `pull_writes`.',
    body: ['repo', 'yes'],
  }),
});

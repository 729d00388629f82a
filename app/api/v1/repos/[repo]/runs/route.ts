import { repoRuns } from '@/lib/operations/workspace/repos/runs';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(repoRuns, { about: 'For all of them, use `GET /runs?repo=`.' }),
});

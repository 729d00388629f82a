import { taskMounts } from '@/lib/operations/mounts/of-task';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(taskMounts, { about: 'Other machines are shown as they last reported.' }),
});

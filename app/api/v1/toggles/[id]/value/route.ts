import { getToggle } from '@/lib/operations/toggles/get';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(getToggle, { about: 'As `deck toggle get`.', query: ['repo', 'task', 'profile'] }),
});

import { changeChannel, removeChannel } from '@/lib/operations/notifications/channels';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  PATCH: endpoint(changeChannel, { about: 'As `deck notify change`.', body: ['topics', 'paused'] }),
  DELETE: endpoint(removeChannel, { about: 'As `deck notify remove`.' }),
});

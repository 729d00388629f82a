import { addChannel, listChannels } from '@/lib/operations/notifications/channels';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listChannels, { about: 'As `deck notify list`.' }),
  POST: endpoint(addChannel, { about: 'As `deck notify add`.', body: ['name', 'kind', 'url', 'topics'] }),
});

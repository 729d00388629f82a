import { previewChoices } from '@/lib/operations/toggles/preview';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(previewChoices, { body: ['changes', 'at', 'team', 'task', 'repo'] }),
});

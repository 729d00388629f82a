import { previewChoices } from '@/lib/operations/toggles/preview';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(previewChoices, {
    about: 'As `deck toggle set --dry-run`, for one or more changes. A `value` of null withdraws.',
    body: ['changes', 'at', 'team', 'task', 'repo'],
  }),
});

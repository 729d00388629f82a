import { askPlan } from '@/lib/operations/toggles/ask-plan';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(askPlan, {
    about: 'As `deck toggle ask-plan`.',
    query: ['stage', 'files', 'repo', 'task', 'profile'],
  }),
});

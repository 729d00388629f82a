import { answerToggles } from '@/lib/operations/toggles/answer';
import { pendingToggles } from '@/lib/operations/toggles/ask-plan';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(pendingToggles, {
    about: 'Every pending question.',
    query: ['stage', 'files', 'repo', 'task', 'profile'],
  }),
  POST: endpoint(answerToggles, {
    about: 'Each answer as `deck toggle set`. All are checked before one is written.',
    body: ['answers', 'at', 'team', 'task'],
  }),
});

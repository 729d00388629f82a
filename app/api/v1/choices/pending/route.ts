import { answerToggles } from '@/lib/operations/toggles/answer';
import { pendingToggles } from '@/lib/operations/toggles/ask-plan';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(pendingToggles, { query: ['stage', 'files', 'repo', 'task', 'profile'] }),
  POST: endpoint(answerToggles, { body: ['answers', 'at', 'team', 'task'] }),
});

import { askBoard } from '@/lib/operations/board/ask-plan';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(askBoard, {
    about: 'As `deck board ask-plan`; with `task`, what that one waits for.',
    query: ['stage', 'task', 'freshness'],
  }),
});

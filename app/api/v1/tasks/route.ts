import { newBoardTask } from '@/lib/operations/board/new';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(newBoardTask, {
    about: 'As `deck board new`.',
    body: ['title', 'id', 'repos', 'body', 'acceptance', 'depends_on', 'ext', 'to', 'exclusive', 'yes'],
  }),
});

import { finishTask } from '@/lib/operations/board/done';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(finishTask, {
    about: "As `deck board done`, on the server's checkouts.",
    body: ['accept', 'yes', 'force', 'why'],
  }),
});

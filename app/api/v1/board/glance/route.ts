import { glanceAtBoard } from '@/lib/operations/board/glance';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(glanceAtBoard, {
    about: "The overview's held tasks, and the next free one.",
    query: ['freshness'],
  }),
});

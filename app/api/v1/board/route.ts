import { listBoard } from '@/lib/operations/board/list';
import { bySlice } from '@/lib/server/api/paging';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listBoard, {
    about: 'As `deck board list`.',
    paging: bySlice('tasks'),
    query: ['freshness'],
  }),
});

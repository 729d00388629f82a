import { viewBoard } from '@/lib/operations/board/view';
import { byNumber } from '@/lib/server/api/paging';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(viewBoard, {
    about: "The board page's cards, with readiness.",
    paging: byNumber((view) => view.paging),
    query: ['view', 'repo', 'holder', 'status', 'q', 'page', 'freshness'],
  }),
});

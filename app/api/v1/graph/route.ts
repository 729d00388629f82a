import { explore } from '@/lib/operations/graph/explore';
import { byNumber } from '@/lib/server/api/paging';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(explore, {
    about: "The graph page's drawing and rows; `scope` is its overlay.",
    paging: byNumber((graph) => graph.table),
    query: ['repos', 'scope', 'search', 'page'],
  }),
});

import { showInbox } from '@/lib/operations/consultations/inbox';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(showInbox, {
    query: ['view', 'query', 'offset', 'limit'],
    paging: {
      cut(output, search) {
        const offset = Number(search.get('offset')) + output.items.length;
        return {
          output,
          next:
            offset < output.counts[showInbox.input.shape.view.parse(search.get('view') ?? undefined)]
              ? { offset }
              : null,
        };
      },
    },
  }),
});

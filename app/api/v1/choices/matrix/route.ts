import { toggleMatrix } from '@/lib/operations/toggles/matrix';
import { byNumber } from '@/lib/server/api/paging';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(toggleMatrix, {
    about: "Each toggle's setting in each repository.",
    paging: byNumber((matrix) => matrix),
    query: ['task', 'profile', 'page'],
  }),
});

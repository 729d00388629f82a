import { listChoices } from '@/lib/operations/toggles/choices';
import { bySlice } from '@/lib/server/api/paging';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listChoices, {
    about: 'Every recorded choice, with its author and `revision`.',
    paging: bySlice('choices'),
    query: ['id', 'repo', 'task', 'profile'],
  }),
});

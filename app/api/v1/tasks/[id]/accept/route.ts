import { acceptCriterion } from '@/lib/operations/board/accept';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(acceptCriterion, {
    about: 'As `deck board accept`.',
    body: ['criterion', 'withdraw'],
  }),
});

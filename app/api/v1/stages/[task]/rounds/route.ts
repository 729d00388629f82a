import { askRound } from '@/lib/operations/consultations/round';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(askRound, {
    about: 'As `deck ask round`.',
    body: ['theme', 'stage', 'questions'],
  }),
});

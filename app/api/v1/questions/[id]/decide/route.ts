import { decideConsultation } from '@/lib/operations/consultations/turns';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(decideConsultation, {
    about: 'As `deck ask decide`.',
    body: ['text', 'who', 'seen'],
  }),
});

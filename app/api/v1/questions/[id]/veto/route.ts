import { vetoConsultation } from '@/lib/operations/consultations/turns';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(vetoConsultation, {
    about: 'As `deck ask veto`.',
    body: ['text', 'who', 'seen'],
  }),
});

import { resolveConsultation } from '@/lib/operations/consultations/turns';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(resolveConsultation, {
    about: 'As `deck ask resolve`.',
    body: ['text', 'who', 'seen'],
  }),
});

import { delegateConsultation } from '@/lib/operations/consultations/turns';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(delegateConsultation, {
    about: 'As `deck ask delegate`.',
    body: ['text', 'who', 'seen'],
  }),
});

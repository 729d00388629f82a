import { showConsultation } from '@/lib/operations/consultations/show';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(showConsultation, {
    about: 'As `deck ask show`. Poll it, or listen to the events, to wait.',
  }),
});

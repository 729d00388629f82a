import { deferConsultation } from '@/lib/operations/consultations/defer';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(deferConsultation, {
    about: 'As `deck ask defer`.',
    body: ['expect', 'needed_by', 'repos', 'to', 'yes'],
  }),
});

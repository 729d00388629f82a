import { classifyConsultation } from '@/lib/operations/consultations/classify';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(classifyConsultation, {
    about: 'As `deck ask classify`.',
    body: ['weight'],
  }),
});

import { publishConsultation } from '@/lib/operations/consultations/publish';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(publishConsultation, {
    about: 'As `deck ask publish`. `into` is the name of a pack.',
    body: ['into'],
  }),
});

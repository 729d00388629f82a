import { setRoute } from '@/lib/operations/consultations/course';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(setRoute, {
    about: 'As `deck ask route`.',
    body: ['route', 'suggest', 'why'],
  }),
});

import { showCourse } from '@/lib/operations/consultations/course';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(showCourse, {
    about: 'As `deck ask summary`.',
  }),
});

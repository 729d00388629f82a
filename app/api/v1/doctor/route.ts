import { doctor } from '@/lib/operations/doctor/check';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(doctor, {
    about: 'As `deck doctor`, never with `--net`. A problem is still a `200`, so read `ok`.',
  }),
});

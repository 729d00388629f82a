import { checkToggles } from '@/lib/operations/toggles/validate';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(checkToggles, {
    about: 'As `deck toggle validate`; read `ok`.',
    query: ['strict'],
  }),
});

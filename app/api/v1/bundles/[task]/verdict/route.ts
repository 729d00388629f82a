import { showVerdict } from '@/lib/operations/bundles/verdict';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(showVerdict, {
    about: 'With `require=ready`, any other verdict is a `409`, which fails `curl -f`.',
    query: ['require', 'head'],
  }),
});

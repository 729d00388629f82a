import { showBundle } from '@/lib/operations/bundles/show';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(showBundle, {
    about: "As `deck bundle`, after a fresh look at the server's checkouts. `pr=true` looks up its pull requests.",
    query: ['pr', 'repo'],
  }),
});

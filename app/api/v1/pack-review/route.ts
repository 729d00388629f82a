import { reviewPacks } from '@/lib/operations/packs/review';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(reviewPacks, {
    about: 'As `deck pack review`.',
  }),
});

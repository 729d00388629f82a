import { revertToggle } from '@/lib/operations/toggles/revert';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(revertToggle, {
    about: 'As `deck toggle revert`.',
    body: ['change'],
  }),
});

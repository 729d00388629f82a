import { listProfiles } from '@/lib/operations/toggles/profiles';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listProfiles, {
    about: 'As `deck toggle profile`. To apply one, set the toggle `profile`.',
    query: ['task'],
  }),
});

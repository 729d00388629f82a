import { setLogins } from '@/lib/operations/accounts/logins';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  PATCH: endpoint(setLogins, {
    about: 'As `deck people logins`. An empty text removes a login.',
    body: ['github', 'gitlab', 'jira', 'gerrit'],
  }),
});

import { passwordLink } from '@/lib/operations/accounts/people';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(passwordLink, { about: 'As `deck people link`.' }),
});

import { endLogin, fetchLogin, whoAmI } from '@/lib/operations/accounts/terminal-login';
import { endpoint, openEndpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(whoAmI),
  POST: openEndpoint(fetchLogin, { about: 'What `deck login` polls.', body: ['secret'] }),
  DELETE: endpoint(endLogin),
});

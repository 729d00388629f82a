import { createToken, listTokens } from '@/lib/operations/accounts/tokens';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listTokens, { about: 'As `deck token list`.' }),
  POST: endpoint(createToken, { about: 'As `deck token create`.', body: ['name', 'role', 'days', 'for'] }),
});

import { changePerson, removePerson } from '@/lib/operations/accounts/people';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  PATCH: endpoint(changePerson, { about: 'As `deck people set`.', body: ['role', 'email'] }),
  DELETE: endpoint(removePerson, { about: 'As `deck people remove`.' }),
});

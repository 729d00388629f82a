import { addPerson } from '@/lib/operations/accounts/people';
import { listPeople } from '@/lib/operations/accounts/roster';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listPeople, { about: 'As `deck people list`.' }),
  POST: endpoint(addPerson, { about: 'As `deck people add`.', body: ['name', 'email', 'role'] }),
});

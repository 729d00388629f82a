import { changePassword } from '@/lib/operations/accounts/passwords';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  PUT: endpoint(changePassword, { about: 'As `deck people password`.', body: ['current', 'password'] }),
});

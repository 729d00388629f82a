import { withdrawWaiver } from '@/lib/operations/bundles/withdraw-waiver';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  DELETE: endpoint(withdrawWaiver, {
    about: 'The verdict without that waiver.',
  }),
});

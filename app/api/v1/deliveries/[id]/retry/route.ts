import { retryDelivery } from '@/lib/operations/notifications/deliveries';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(retryDelivery, { about: 'As `deck notify retry`. A failure is still a `200`, so read `state`.' }),
});

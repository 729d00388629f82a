import { testChannel } from '@/lib/operations/notifications/deliveries';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(testChannel, { about: 'As `deck notify test`. A failure is still a `200`, so read `state`.' }),
});

import { waive } from '@/lib/operations/bundles/waive';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(waive, {
    about: "As `deck waive`. With the blocker's `inputs`, it is refused if the code has changed since.",
    body: ['blocker', 'reason', 'inputs'],
  }),
});

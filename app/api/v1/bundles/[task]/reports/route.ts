import { recordReports } from '@/lib/operations/bundles/record-reports';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(recordReports, {
    about: 'A look at the checkouts as they are now. For one that has waited in a file, use `POST /evidence`.',
    body: ['sightings', 'workspace'],
  }),
});

import { recordEvidence } from '@/lib/operations/bundles/record-evidence';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(recordEvidence, {
    about: 'The body is what `deck gate export` prints. Sending it again changes nothing.',
    body: ['task', 'sightings', 'workspace', 'runs'],
  }),
});

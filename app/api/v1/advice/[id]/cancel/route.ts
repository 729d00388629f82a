import { cancelAdvice } from '@/lib/operations/advisors/cancel';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(cancelAdvice, { about: 'For whoever started it, or a lead.', body: [] }),
});

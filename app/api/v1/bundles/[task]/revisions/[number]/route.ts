import { showRevision } from '@/lib/operations/bundles/revisions';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({ GET: endpoint(showRevision) });

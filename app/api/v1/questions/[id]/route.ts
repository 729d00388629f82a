import { showConsultation } from '@/lib/operations/ask/show';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({ GET: endpoint(showConsultation) });

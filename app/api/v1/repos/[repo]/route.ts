import { showRepo } from '@/lib/operations/repos/show';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({ GET: endpoint(showRepo) });

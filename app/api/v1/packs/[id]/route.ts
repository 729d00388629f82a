import { showPack } from '@/lib/operations/packs/show';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({ GET: endpoint(showPack) });

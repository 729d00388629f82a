import { listPacks } from '@/lib/operations/packs/list';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({ GET: endpoint(listPacks, { query: ['repo'] }) });

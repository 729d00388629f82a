import { json, route } from '@/lib/server/api/route';
import { VERSION } from '@/lib/system/package';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: () => json({ status: 'ok', version: VERSION }),
});

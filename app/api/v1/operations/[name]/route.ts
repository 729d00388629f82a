import { callByName } from '@/lib/server/api/by-name';
import { route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({ POST: callByName });

import { doctor } from '@/lib/operations/doctor/check';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({ GET: endpoint(doctor) });

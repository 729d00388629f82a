import { route } from '@/lib/server/api/route';
import { eventStream } from '@/lib/server/live/stream';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({ GET: eventStream });

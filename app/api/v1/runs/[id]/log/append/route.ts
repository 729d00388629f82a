import { appendLog } from '@/lib/operations/runs/append-log';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(appendLog, { body: ['check', 'offset', 'base64'] }),
});

import { readLog } from '@/lib/operations/runs/log';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(readLog, {
    about: 'Takes one of `from`, `before`, `line` and `end`.',
    query: ['check', 'from', 'before', 'line', 'end'],
  }),
});

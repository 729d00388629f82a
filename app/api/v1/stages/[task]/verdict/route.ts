import { judgeStage } from '@/lib/operations/consultations/course';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(judgeStage, {
    about: 'As `deck ask approve`, `change` or `stop`.',
    body: ['verdict', 'stage', 'text', 'seen'],
  }),
});

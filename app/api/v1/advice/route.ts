import { listAdvice } from '@/lib/operations/advisors/records';
import { requestAdvice } from '@/lib/operations/advisors/request';
import { byCursor } from '@/lib/server/api/paging';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listAdvice, {
    about: 'As `deck advisor runs`.',
    paging: byCursor('page'),
    query: ['consultation', 'page', 'limit'],
  }),
  POST: endpoint(requestAdvice, {
    about: 'It answers at once with the queued run. It takes no files.',
    body: [
      'kind',
      'executors',
      'moderator',
      'rounds',
      'question',
      'objective',
      'constraints',
      'criteria',
      'consultation',
      'task',
      'budget',
      'yes',
      'show_prompt',
    ],
  }),
});

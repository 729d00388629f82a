import { listConsultations } from '@/lib/operations/ask/list';
import { askQuestion } from '@/lib/operations/ask/new';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listConsultations, { query: ['status', 'task'] }),
  POST: endpoint(askQuestion, {
    body: [
      'question',
      'task',
      'context',
      'decision',
      'owner',
      'options',
      'recommendation',
      'why',
      'weight',
      'affects',
      'again',
    ],
  }),
});

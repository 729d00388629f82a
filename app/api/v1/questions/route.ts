import { listConsultations } from '@/lib/operations/consultations/list';
import { askQuestion } from '@/lib/operations/consultations/new';
import { bySlice } from '@/lib/server/api/paging';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listConsultations, {
    about: 'As `deck ask list`.',
    paging: bySlice(),
    query: ['status', 'task'],
  }),
  POST: endpoint(askQuestion, {
    about: 'As `deck ask new`.',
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

import { foldConsultation } from '@/lib/operations/consultations/fold';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(foldConsultation, {
    about: 'As `deck ask fold`. `name` is `--gate-id`, and `into` is the name of a pack.',
    body: [
      'as',
      'into',
      'title',
      'name',
      'paths',
      'text',
      'command',
      'from_level',
      'values',
      'impact',
      'group',
      'default',
      'header',
      'again',
      'dry_run',
      'seen',
    ],
  }),
});

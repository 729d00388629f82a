import * as z from 'zod';
import { waitForAnswer } from '@/lib/operations/consultations/wait';
import { endpoint, route } from '@/lib/server/api/route';
import { LIMITS } from '@/lib/system/limits';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(
    {
      ...waitForAnswer,
      input: waitForAnswer.input.extend({
        timeout: z.number().min(0).max(LIMITS.waitSeconds).default(LIMITS.waitSeconds).describe('Seconds.'),
      }),
    },
    {
      about: 'As `deck ask wait`, for less time than a proxy allows. Ask again while `answered` is false.',
      query: ['timeout'],
    },
  ),
});

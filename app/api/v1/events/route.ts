import * as z from 'zod';
import { MAY } from '@/lib/operations/roles';
import { route } from '@/lib/server/api/route';
import { described } from '@/lib/server/api/spec';
import { eventStream } from '@/lib/server/live/stream';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: described(
    {
      summary: 'What changes, as server-sent events',
      about: 'Each is named `change`, with the data `{kind, subject, task, at}`, and means "read again".',
      roles: MAY.read,
      input: z.object({
        since: z
          .int()
          .optional()
          .describe('Epoch milliseconds. The stream opens with an event if anything has changed since.'),
      }),
      query: ['since'],
      output: 'text/event-stream',
    },
    eventStream,
  ),
});

import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { shownSchema } from '@/lib/engine/consultations/consultation';
import { call } from '@/lib/operations/call';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { Consultations } from '@/lib/operations/shared/consultations';
import { LIMITS } from '@/lib/system/limits';
import { idInput } from './show';

const POLL_MS = 300;
const SERVER_POLL_MS = 1000;

export const showAnswers = defineOperation({
  name: 'ask.answers',
  summary: 'A question, or each of a round, as it stands',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ id: idInput }),
  output: z.object({ questions: z.array(shownSchema) }),
  run: async (context, { id }) => ({ questions: (await Consultations.of(context)).requireSome(id) }),
});

export const waitForAnswer = defineOperation({
  name: 'ask.wait',
  summary: 'Return when a question, or each of a round, is answered or delegated',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ id: idInput, timeout: z.number().min(0).optional() }),
  output: z.object({ answered: z.boolean(), questions: z.array(shownSchema) }),
  api: {
    route: 'GET /questions/{id}/wait',
    about: 'As `deck ask wait`, for less time than a proxy allows. Ask again while `answered` is false.',
    query: ['timeout'],
    input: z.object({
      id: idInput,
      timeout: z.number().min(0).max(LIMITS.waitSeconds).default(LIMITS.waitSeconds).describe('Seconds.'),
    }),
  },
  async run(context, { id, timeout }) {
    const deadline = Date.now() + (timeout ?? Infinity) * 1000;
    let whole = id;
    for (let isFirst = true; ; isFirst = false) {
      const { questions } = await call(showAnswers, context, { id: whole });
      // The whole id from here on: a question filed meanwhile could make the given end ambiguous.
      if (questions[0] && questions[0].round !== id) whole = questions[0].id;
      const open = questions.filter(({ state }) => state === 'open').length;
      if (open === 0 || Date.now() >= deadline || context.signal?.aborted) return { answered: open === 0, questions };
      if (isFirst)
        context.onProgress?.({ step: `Waiting for a person: ${open} of ${questions.length} open.`, state: 'note' });
      await sleep(context.team() ? SERVER_POLL_MS : POLL_MS);
    }
  },
});

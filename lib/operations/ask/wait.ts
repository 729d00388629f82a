import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { shownSchema } from '@/lib/engine/consultations/consultation';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { idInput } from './show';
import { Consultations } from './store';

const POLL_MS = 300;

export const waitForAnswer = defineOperation({
  name: 'ask.wait',
  summary: 'Return when a question, or each of a round, is answered or delegated',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ id: idInput, timeout: z.number().min(0).optional() }),
  output: z.object({ answered: z.boolean(), questions: z.array(shownSchema) }),
  async run(context, { id, timeout }) {
    const deadline = Date.now() + (timeout ?? Infinity) * 1000;
    // Whole ids from here on: a question filed meanwhile could make the given end ambiguous.
    const ids = (await Consultations.of(context)).requireSome(id).map((each) => each.id);
    for (let isFirst = true; ; isFirst = false) {
      const store = await Consultations.of(context);
      const questions = ids.map((each) => store.require(each));
      const open = questions.filter(({ state }) => state === 'open').length;
      if (open === 0 || Date.now() >= deadline || context.signal?.aborted) return { answered: open === 0, questions };
      if (isFirst)
        context.onProgress?.({ step: `Waiting for a person: ${open} of ${ids.length} open.`, state: 'note' });
      await sleep(POLL_MS);
    }
  },
});

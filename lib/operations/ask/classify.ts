import * as z from 'zod';
import { weightSchema } from '@/lib/engine/consultations/consultation';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { requireMayAnswer } from './authority';
import { detailSchema, idInput, inDetail } from './show';
import { Consultations } from './store';

export const classifyConsultation = defineOperation({
  name: 'ask.classify',
  summary: 'Say whether an open question is blocking, a design choice or deferrable',
  roles: MAY.work,
  runs: 'records',
  input: z.object({ id: idInput, weight: weightSchema }),
  output: detailSchema,
  audit: {
    intent: ({ id, weight }) => ({ subject: id, detail: { weight } }),
    outcome: ({ id, task, question }) => ({ id, task, question: question.slice(0, 200) }),
  },
  async run(context, { id, weight }) {
    const store = await Consultations.of(context);
    const found = store.require(id);
    // Or an agent could clear its own blocker.
    if (found.weight === 'blocking' && weight !== 'blocking') await requireMayAnswer(context, found);
    const after = await store.update(found, (before) => {
      if (before.status !== 'open')
        throw new DeckError('conflict', 'It has its answer.', 'There is nothing to classify.');
      if (before.affects.length > 0 && weight !== 'blocking') {
        throw new DeckError(
          'refused',
          `Its answer changes ${before.affects.join(', ')}, so it is blocking.`,
          'Answer it, or delegate it.',
        );
      }
      if (before.carried_over && weight === 'design') {
        throw new DeckError(
          'refused',
          'A question left over from the intent is blocking or deferrable.',
          'Choose one of those.',
        );
      }
      return { ...before, weight };
    });
    return inDetail(after);
  },
});

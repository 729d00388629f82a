import * as z from 'zod';
import { weightSchema } from '@/lib/engine/consultations/consultation';
import { defineOperation } from '@/lib/operations/operation';
import { MAY, rankOf } from '@/lib/operations/roles';
import { Consultations } from '@/lib/operations/shared/consultations';
import { DeckError } from '@/lib/system/errors';
import { requireMayAnswer, requireMayUndo } from './authority';
import { requireInFlight } from './blocking';
import { detailSchema, idInput, inDetail, quotedQuestion } from './show';

export const classifyConsultation = defineOperation({
  name: 'ask.classify',
  summary: 'Say whether an open question is blocking, a design choice or deferrable',
  roles: MAY.work,
  action: 'change how much a question weighs',
  runs: 'records',
  input: z.object({ id: idInput, weight: weightSchema }),
  output: detailSchema,
  api: { route: 'POST /questions/{id}/classify', about: 'As `deck ask classify`.', body: ['weight'] },
  form: true,
  audit: {
    intent: ({ id, weight }) => ({ subject: id, detail: { weight } }),
    outcome: ({ id, task, question }) => ({ id, task, question: question.slice(0, 200) }),
  },
  wording: {
    verb: ['classify', 'classified'],
    object: (act) => `${quotedQuestion(act)} as ${act.get('weight')}`,
    about: 'question',
  },
  async run(context, { id, weight }) {
    const store = await Consultations.of(context);
    const found = store.require(id);
    // Or an agent could clear its own blocker.
    if (found.weight === 'blocking' && weight !== 'blocking') {
      await requireMayAnswer(context, found);
      const rulings = found.weighed ? [{ ...found.weighed, did: 'made this blocking' }] : [];
      requireMayUndo(context, await context.records(), rulings);
    }
    if (weight === 'blocking' && found.weight !== weight) await requireInFlight(context, found.task);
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
      const weighed = { by: context.actor.name, role: rankOf(context.actor) };
      // To repeat a lead's word does not make it one's own.
      return before.weight === weight && weighed.role !== 'lead' ? before : { ...before, weight, weighed };
    });
    return inDetail(after);
  },
});

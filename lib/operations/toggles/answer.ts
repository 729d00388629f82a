import * as z from 'zod';
import { call } from '@/lib/operations/call';
import { defineOperation } from '@/lib/operations/operation';
import { DeckError, isDeckError } from '@/lib/system/errors';
import { listOf } from '@/lib/system/words';
import { allowedChange, changeInput, valueInput } from './change';
import { openPlace, placeInput } from './place';
import { oneEach } from './preview';
import { chosenSchema, planChange, setToggle } from './set';
import { withTaskLayer } from './task-layer';

export const answerToggles = defineOperation({
  name: 'toggles.answer',
  summary: 'Answer several pending questions at one layer',
  roles: ['member', 'lead', 'admin'],
  action: "answer a toggle's question",
  runs: 'checkout',
  input: placeInput.extend({ answers: oneEach(changeInput.extend({ value: valueInput })) }),
  output: z.object({ answers: z.array(chosenSchema) }),
  api: {
    route: 'POST /choices/pending',
    about: 'Each answer as `deck toggle set`. All are checked before one is written.',
    body: ['answers', 'at', 'team', 'task'],
  },
  async run(context, { answers, ...given }) {
    const input = await withTaskLayer(context, given, answers);
    // All are tried first, so that one bad answer leaves the file alone. Each is then audited as a choice of its own.
    const at = openPlace(context, input);
    for (const answer of answers)
      planChange(at.toggles.choices(at.place), at.place, allowedChange(context, at, answer));
    const saved: z.output<typeof chosenSchema>[] = [];
    try {
      for (const answer of answers) saved.push(await call(setToggle, context, { ...input, ...answer }));
    } catch (error) {
      if (!isDeckError(error) || saved.length === 0) throw error;
      const message = `Only ${listOf(saved.map(({ id }) => id))} could be saved. ${error.message}`;
      throw new DeckError(error.code, message, error.next, error.source);
    }
    return { answers: saved };
  },
});

import * as z from 'zod';
import type { ActDetails } from '@/lib/engine/activity/wording';
import { type Shown, shownSchema } from '@/lib/engine/consultations/consultation';
import { suggestFold, suggestionSchema } from '@/lib/engine/consultations/fold';
import { versionOf } from '@/lib/engine/consultations/turns';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { Consultations } from '@/lib/operations/shared/consultations';

export const idInput = z.string().trim().min(1, 'give an id, or the end of one').max(200);

export const detailSchema = shownSchema.extend({
  /** To send back as `seen`. */
  version: z.number(),
  /** What its answer might become. */
  suggestion: suggestionSchema.nullable(),
});

export const inDetail = (shown: Shown): z.infer<typeof detailSchema> => ({
  ...shown,
  version: versionOf(shown),
  suggestion: suggestFold(shown),
});

export const showConsultation = defineOperation({
  name: 'ask.show',
  summary: 'One consultation, with all that was said',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ id: idInput }),
  output: detailSchema,
  api: { route: 'GET /questions/{id}', about: 'As `deck ask show`. Poll it, or listen to the events, to wait.' },
  async run(context, { id }) {
    const store = await Consultations.of(context);
    context.knowledge.warnings.push(...store.problems);
    return inDetail(store.require(id));
  },
});

/** For a wording. */
export const quotedQuestion = ({ get, subject }: ActDetails): string => `“${get('question') || get('id') || subject}”`;

import * as z from 'zod';
import { historySchema } from '@/lib/engine/packs/review/history';
import { packSummarySchema } from '@/lib/engine/packs/review/schema';
import { noInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { problemSchema } from '@/lib/system/problems';
import { overlapsSchema, startReview } from './reviewing';

export const reviewPacks = defineOperation({
  name: 'pack.review',
  summary: 'What each pack costs and has caught, and what in it may not earn its place',
  roles: MAY.read,
  runs: 'checkout',
  input: noInput,
  output: z.object({
    packs: z.array(packSummarySchema),
    dormant: z.array(packSummarySchema),
    gate_history: z.record(z.string(), historySchema),
    /** How many of the latest runs the history comes from. */
    runs_weighed: z.number(),
    ...overlapsSchema.shape,
    problems: z.array(problemSchema),
  }),
  api: { route: 'GET /pack-review', about: 'As `deck pack review`.' },
  async run(context) {
    const review = await startReview(context);
    const { packs, dormant } = review.set;
    return {
      packs: await Promise.all(packs.map(async (pack) => (await review.of(pack)).summary)),
      dormant: await Promise.all(dormant.map(async (pack) => (await review.of(pack)).summary)),
      gate_history: review.history.byGate(),
      runs_weighed: review.history.runs,
      ...review.overlaps,
      problems: review.problems,
    };
  },
});

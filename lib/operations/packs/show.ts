import * as z from 'zod';
import { packDetailSchema } from '@/lib/engine/packs/review/schema';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { overlapsSchema, startReview } from './reviewing';

export const showPack = defineOperation({
  name: 'pack.show',
  summary: "One pack's rules, gates and toggles, with their cost and their catches",
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ id: z.string() }),
  output: packDetailSchema.extend({ runs_weighed: z.number(), ...overlapsSchema.shape }),
  api: { route: 'GET /packs/{id}', about: "One pack's gates, toggles, rules and vendored items, with its review." },
  async run(context, { id }) {
    const review = await startReview(context);
    const pack = review.find(id);
    return { ...(await review.of(pack)), runs_weighed: review.history.runs, ...review.overlapsOf(pack) };
  },
});

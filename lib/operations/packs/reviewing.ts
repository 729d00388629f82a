import * as z from 'zod';
import { gateOutcomes } from '@/db/queries/gate-history';
import { overlapSchema } from '@/lib/engine/packs/overlap';
import { History } from '@/lib/engine/review/history';
import { Review } from '@/lib/engine/review/review';
import type { Context } from '@/lib/operations/context';
import { LIMITS } from '@/lib/system/limits';

/** Null while a broken file keeps the packs from merging. */
export const overlapsSchema = z.object({
  overlaid: z.array(overlapSchema).nullable(),
  collisions: z.array(overlapSchema).nullable(),
});

export async function startReview(context: Context): Promise<Review> {
  const { outcomes, runs } = gateOutcomes(await context.records(), LIMITS.reviewedRuns);
  return new Review(context.knowledge, new History(outcomes, runs));
}

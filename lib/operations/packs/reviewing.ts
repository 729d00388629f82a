import * as z from 'zod';
import { gateOutcomes, outcomesStamp } from '@/db/queries/gate-history';
import { findingsInPacks } from '@/lib/engine/doctor/in-packs';
import { overlapSchema } from '@/lib/engine/packs/overlap';
import { History } from '@/lib/engine/packs/review/history';
import { Review } from '@/lib/engine/packs/review/review';
import type { Context } from '@/lib/operations/context';
import { cached } from '@/lib/system/cache';
import { LIMITS } from '@/lib/system/limits';

/** Null while a broken file keeps the packs from merging. */
export const overlapsSchema = z.object({
  overlaid: z.array(overlapSchema).nullable(),
  collisions: z.array(overlapSchema).nullable(),
});

export async function startReview(context: Context): Promise<Review> {
  const [db, { knowledge }] = [await context.records(), context];
  const history = cached('gate history', [db, outcomesStamp(db)], () => {
    const { outcomes, runs } = gateOutcomes(db, LIMITS.reviewedRuns);
    return new History(outcomes, runs);
  });
  return new Review(knowledge, history, findingsInPacks(knowledge));
}

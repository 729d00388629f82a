import * as z from 'zod';
import { gateOutcomes, outcomesStamp } from '@/db/queries/runs';
import { findingsInPacks } from '@/lib/engine/doctor/check-areas';
import { overlapSchema } from '@/lib/engine/packs/overlap';
import { gateHistorySchema, OutcomeHistory } from '@/lib/engine/packs/review/history';
import { PackReview, packDetailSchema, packSummarySchema } from '@/lib/engine/packs/review/review';
import { validatePack as validate } from '@/lib/engine/packs/validate';
import type { Context } from '@/lib/operations/context';
import { noInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { cached } from '@/lib/system/cache';
import { resolvePath } from '@/lib/system/environment';
import { LIMITS } from '@/lib/system/limits';
import { problemSchema } from '@/lib/system/problems';

/** Null while a broken file keeps the packs from merging. */
const overlapsSchema = z.object({
  overlaid: z.array(overlapSchema).nullable(),
  collisions: z.array(overlapSchema).nullable(),
});

async function startReview(context: Context): Promise<PackReview> {
  const [db, { knowledge }] = [await context.records(), context];
  const history = cached('gate history', [db, outcomesStamp(db)], () => {
    const { outcomes, runs } = gateOutcomes(db, LIMITS.reviewedRuns);
    return new OutcomeHistory(outcomes, runs);
  });
  return new PackReview(knowledge, history, findingsInPacks(knowledge));
}

export const reviewPacks = defineOperation({
  name: 'pack.review',
  summary: 'What each pack costs and has caught, and what in it may not earn its place',
  roles: MAY.read,
  runs: 'checkout',
  input: noInput,
  output: z.object({
    packs: z.array(packSummarySchema),
    dormant: z.array(packSummarySchema),
    gate_history: z.record(z.string(), gateHistorySchema),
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

export const validatePack = defineOperation({
  name: 'pack.validate',
  summary: "Check one pack's files, without a workspace",
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ dir: z.string().default('.') }),
  output: z.object({
    pack: z.string(),
    valid: z.boolean(),
    errors: z.array(problemSchema),
    warnings: z.array(problemSchema),
  }),
  run({ env }, { dir }) {
    const pack = resolvePath(env, env.cwd, dir);
    const { errors, warnings } = validate(pack);
    return { pack, valid: errors.length === 0, errors, warnings };
  },
});

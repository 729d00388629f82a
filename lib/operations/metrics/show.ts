import * as z from 'zod';
import { isSample, pointSchema, sampleSchema } from '@/lib/engine/metrics/sample';
import { trendOf, trendSchema } from '@/lib/engine/metrics/trend';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { cached } from '@/lib/system/cache';
import { DeckError } from '@/lib/system/errors';
import { problemSchema } from '@/lib/system/problems';
import { requireHistory, requireSeries } from './history';

export const showMetric = defineOperation({
  name: 'metrics.show',
  summary: "A metric's latest samples in each repository, with the trend of them all",
  roles: MAY.read,
  runs: 'records',
  input: z.object({
    id: z.string(),
    repo: z.string().optional(),
    limit: z.coerce.number('write a whole number').int().min(1, 'it starts at 1').default(20),
  }),
  output: z.array(
    z.object({
      key: z.string(),
      repo: z.string().nullable(),
      file: z.string(),
      /** Oldest first. */
      samples: z.array(sampleSchema),
      /** The checks in the same stretch that gave no number. */
      gaps: z.array(pointSchema),
      trend: trendSchema,
      /** What could not be read in the store, and so may be missing here. */
      problems: z.array(problemSchema),
    }),
  ),
  api: { route: 'GET /metrics/{id}', about: 'As `deck metrics show`.', query: ['repo', 'limit'] },
  async run(context, { id, repo, limit }) {
    const [history, db] = [await requireHistory(context), await context.records()];
    context.knowledge.warnings.push(...history.problems);
    const shown = requireSeries(context.knowledge, history, id, repo === undefined ? [] : [repo]).map((series) =>
      cached(`samples ${JSON.stringify(series)}`, [db, limit, history.stamp?.(series) ?? history], () => {
        const samples = history.points(series, { limit, withoutGaps: true }).filter(isSample);
        const since = samples.length === limit ? samples[0]?.at : undefined;
        const gaps = history.points(series, { since }).filter((point) => !isSample(point));
        const trend = trendOf(history.course(series));
        return { ...series, samples, gaps: gaps.slice(-limit), trend, problems: history.problems };
      }),
    );
    if (shown.some(({ samples }) => samples.length > 0)) return shown;
    const message = `${id} has no sample yet: ${shown[0]?.gaps.at(-1)?.reason ?? 'its gate gave no number'}.`;
    throw new DeckError('not_found', message, "Compare the measure's pattern with the gate's output.");
  },
});

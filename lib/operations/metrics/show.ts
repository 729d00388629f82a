import * as z from 'zod';
import { storedRunIds } from '@/db/queries/runs';
import type { Point } from '@/lib/engine/metrics/sample';
import { isSample, pointSchema, sampleSchema } from '@/lib/engine/metrics/sample';
import { declaredMeasureSchema, readMeasures } from '@/lib/engine/metrics/store';
import { byConcern, trendOf, trendSchema } from '@/lib/engine/metrics/trend';
import type { OutputOf } from '@/lib/operations/operation';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { cached } from '@/lib/system/cache';
import { DeckError } from '@/lib/system/errors';
import { DAY_MS, LIMITS } from '@/lib/system/limits';
import { problemSchema } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import { byName, listSeries, requireHistory, requireSeries } from './history';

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
    const found = requireSeries(context.knowledge, history, id, repo === undefined ? [] : [repo]).map((series) =>
      cached(`samples ${JSON.stringify(series)}`, [db, limit, history.stamp?.(series) ?? history], () => {
        const samples = history.points(series, { limit, withoutGaps: true }).filter(isSample);
        const since = samples.length === limit ? samples[0]?.at : undefined;
        const gaps = history.points(series, { since }).filter((point) => !isSample(point));
        const trend = trendOf(history.summary(series));
        return { ...series, samples, gaps: gaps.slice(-limit), trend, problems: history.problems };
      }),
    );
    if (found.some(({ samples }) => samples.length > 0)) return found;
    const message = `${id} has no sample yet: ${found[0]?.gaps.at(-1)?.reason ?? 'its gate gave no number'}.`;
    throw new DeckError('not_found', message, "Compare the measure's pattern with the gate's output.");
  },
});

const MOST_RUNS = 500;
const rangeSchema = z.enum(['20', '100', '500', '7d', '30d'], 'use 20, 100 or 500 runs, or 7d or 30d');
export const DEFAULT_RANGE = '100';

export const chartMetric = defineOperation({
  name: 'metrics.chart',
  summary: 'A metric over a range of runs, with a line for each chosen repository',
  roles: MAY.read,
  runs: 'records',
  input: z.object({
    id: z.string(),
    repo: z.array(z.string()).max(LIMITS.chartLines, `a chart has at most ${LIMITS.chartLines} lines`).default([]),
    range: z.string().default(DEFAULT_RANGE).pipe(rangeSchema),
  }),
  output: z.object({
    key: z.string(),
    measure: declaredMeasureSchema.nullable(),
    /** Every series of the metric, slides first. The trend is of its whole history. */
    series: z.array(z.object({ repo: z.string().nullable(), trend: trendSchema, drawn: z.boolean() })),
    /** The drawn points, by run, oldest first. */
    runs: z.array(z.array(pointSchema)),
    /** Whether a range of days holds more runs than are drawn. */
    capped: z.boolean(),
    runs_here: z.array(z.string()),
    problems: z.array(problemSchema),
  }),
  api: {
    route: 'GET /metrics/{id}/chart',
    about: "The chart's points by run, and each repository's trend.",
    query: ['repo', 'range'],
  },
  async run(context, { id, repo, range }) {
    const { knowledge } = context;
    const history = await requireHistory(context);
    const all = requireSeries(knowledge, history, id, []);
    const [key = id, other] = unique(all.map((series) => series.key));
    if (other) throw new DeckError('invalid_input', `Several gates measure ${id}.`, `Name one, such as ${key}.`);
    const listed = listSeries(await context.records(), knowledge, history);
    const ranked = listed
      .filter((series) => series.key === key)
      .sort((a, b) => byConcern(a.trend, b.trend) || byName(a, b));
    const drawn = repo.length > 0 ? requireSeries(knowledge, history, key, repo) : ranked.slice(0, LIMITS.chartLines);

    const days = range.endsWith('d') ? Number.parseInt(range, 10) : null;
    const most = days ? MOST_RUNS : Number(range);
    const since = days ? new Date(Date.now() - days * DAY_MS).toISOString() : undefined;
    const found = byRun(drawn.flatMap((series) => history.points(series, { since, limit: most + 1 })));
    const runs = found.slice(-most);
    const cited = [...runs.map(([point]) => point?.run), ...ranked.map(({ trend }) => trend.slide?.run)];
    return {
      key,
      measure: knowledge.part(readMeasures).find((measure) => measure.key === key) ?? null,
      series: ranked.map((series) => ({ ...series, drawn: drawn.some((each) => each.repo === series.repo) })),
      runs,
      capped: days !== null && found.length > most,
      runs_here: storedRunIds(await context.records(), cited),
      problems: history.problems,
    };
  },
});
export type MetricChart = OutputOf<typeof chartMetric>;

/** Neighbours in time from one run stand together. Rows that name no run go by their task. */
function byRun(points: Point[]): Point[][] {
  const runs: Point[][] = [];
  for (const point of points.sort((a, b) => Date.parse(a.at) - Date.parse(b.at))) {
    const last = runs.at(-1);
    const belongs = last?.every(
      ({ run, task, repo }) => run === point.run && task === point.task && repo !== point.repo,
    );
    if (last && belongs) last.push(point);
    else runs.push([point]);
  }
  return runs;
}

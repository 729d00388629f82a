import * as z from 'zod';
import { runsAtHand } from '@/db/queries/samples';
import { declaredSchema, readDeclared } from '@/lib/engine/metrics/declared';
import { type Point, pointSchema } from '@/lib/engine/metrics/sample';
import { byConcern, trendSchema } from '@/lib/engine/metrics/trend';
import { defineOperation, type OutputOf } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { problemSchema } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import { byName, requireHistory, requireSeries } from './history';
import { listSeries } from './series';

const DAY_MS = 86_400_000;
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
    measure: declaredSchema.nullable(),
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
      measure: knowledge.part(readDeclared).find((measure) => measure.key === key) ?? null,
      series: ranked.map((series) => ({ ...series, drawn: drawn.some((each) => each.repo === series.repo) })),
      runs,
      capped: days !== null && found.length > most,
      runs_here: runsAtHand(await context.records(), cited),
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

import { stringify } from 'csv-stringify/sync';
import * as z from 'zod';
import { storedRunIds } from '@/db/queries/runs';
import type { Point } from '@/lib/engine/metrics/sample';
import { matchesSearch, seriesName } from '@/lib/engine/metrics/sample';
import { currentStore, declaredMeasureSchema, readMeasures } from '@/lib/engine/metrics/store';
import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import { csvFile } from '@/lib/operations/api';
import { noInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { formatProblem, problemSchema } from '@/lib/system/problems';
import { listedSeriesSchema, listSeries, openHistory, requireHistory, requireSeries } from './history';

const text = z.string().nullable();

const output = z.object({
  store: z.string(),
  where: text,
  refusal: text,
  declared: z.array(declaredMeasureSchema),
  series: z.array(listedSeriesSchema),
  /** Of the runs in which slides began, those that are in these records. */
  runs_here: z.array(z.string()),
  skipped: z.number(),
  problems: z.array(problemSchema),
});

export const listMetrics = defineOperation({
  name: 'metrics.list',
  summary: 'The declared measures, and each recorded series with its trend, slides first',
  roles: MAY.read,
  runs: 'records',
  input: noInput,
  output,
  api: { route: 'GET /metrics', about: 'As `deck metrics list`.', list: 'series' },
  async run({ knowledge, records }) {
    requireDescriptor(knowledge.workspace);
    const db = await records();
    const store = currentStore(knowledge);
    const history = openHistory(db, knowledge, store);
    const series = history ? listSeries(db, knowledge, history) : [];
    const storedRuns = storedRunIds(
      db,
      series.map(({ trend }) => trend.slide?.run),
    );
    return {
      store: store.name,
      where: store.where,
      refusal: store.refusal && formatProblem(store.refusal),
      declared: knowledge.part(readMeasures),
      series,
      runs_here: storedRuns,
      skipped: history?.skipped ?? 0,
      problems: store.refusal ? [store.refusal] : (history?.problems ?? []),
    };
  },
});

export const exportMetrics = defineOperation({
  name: 'metrics.export',
  summary: 'The whole history of one metric, or of all, as CSV',
  roles: MAY.read,
  runs: 'records',
  input: z.object({
    id: z.string().optional(),
    repo: z.array(z.string()).default([]),
    q: z.string().default('').describe('Only series whose key, title or repository holds this text.'),
  }),
  output: z.object({ csv: z.string(), rows: z.number() }),
  api: {
    route: 'GET /metrics/csv',
    about: 'As `deck metrics export`, as `text/csv` with a byte-order mark.',
    produces: 'text/csv',
    query: ['id', 'repo', 'q'],
    reply: ({ csv }) => csvFile(csv, 'metrics.csv'),
  },
  async run(context, { id, repo, q }) {
    const history = await requireHistory(context);
    context.knowledge.warnings.push(...history.problems);
    const listed = q ? listSeries(await context.records(), context.knowledge, history) : null;
    const found = listed && new Set(listed.filter((series) => matchesSearch(q, series)).map(seriesName));
    const points = requireSeries(context.knowledge, history, id, repo)
      .filter((series) => found?.has(seriesName(series)) ?? true)
      .flatMap((series) => history.points(series));
    return { csv: metricsCsv(points), rows: points.length };
  },
});

const COLUMNS: (keyof Point)[] = [
  ...(['at', 'task', 'level', 'gate', 'metric', 'repo', 'value', 'unit', 'better'] as const),
  ...(['gate_status', 'run', 'machine', 'reason'] as const),
];

/** Text is quoted and cannot start a formula; numbers are bare, negative ones too; a gap is an empty cell. */
export const metricsCsv = (points: Point[]): string =>
  stringify(points, { columns: COLUMNS, header: true, escape_formulas: true, quoted_string: true });

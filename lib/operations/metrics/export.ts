import * as z from 'zod';
import { metricsCsv } from '@/lib/engine/metrics/csv';
import { isFoundBy, seriesName } from '@/lib/engine/metrics/words';
import { csvFile } from '@/lib/operations/api';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { requireHistory, requireSeries } from './history';
import { listSeries } from './series';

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
    const found = listed && new Set(listed.filter((series) => isFoundBy(q, series)).map(seriesName));
    const points = requireSeries(context.knowledge, history, id, repo)
      .filter((series) => found?.has(seriesName(series)) ?? true)
      .flatMap((series) => history.points(series));
    return { csv: metricsCsv(points), rows: points.length };
  },
});

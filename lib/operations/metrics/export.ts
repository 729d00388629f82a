import * as z from 'zod';
import { metricsCsv } from '@/lib/engine/metrics/csv';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { requireHistory, requireSeries } from './history';

export const exportMetrics = defineOperation({
  name: 'metrics.export',
  summary: 'The whole history of one metric, or of all, as CSV',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ id: z.string().optional(), repo: z.array(z.string()).default([]) }),
  output: z.object({ csv: z.string(), rows: z.number() }),
  async run(context, { id, repo }) {
    const history = await requireHistory(context);
    context.knowledge.warnings.push(...history.problems);
    const points = requireSeries(context.knowledge, history, id, repo).flatMap((series) => history.points(series));
    return { csv: metricsCsv(points), rows: points.length };
  },
});

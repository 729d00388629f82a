import * as z from 'zod';
import { runsAtHand } from '@/db/queries/samples';
import { declaredSchema, readDeclared } from '@/lib/engine/metrics/declared';
import { currentStore } from '@/lib/engine/metrics/store';
import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import { noInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { formatProblem, problemSchema } from '@/lib/system/problems';
import { openHistory } from './history';
import { type ListedSeries, listedSchema, listSeries } from './series';

const text = z.string().nullable();

export type { ListedSeries };

const output = z.object({
  store: z.string(),
  where: text,
  refusal: text,
  declared: z.array(declaredSchema),
  series: z.array(listedSchema),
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
    const here = runsAtHand(
      db,
      series.map(({ trend }) => trend.slide?.run),
    );
    return {
      store: store.name,
      where: store.where,
      refusal: store.refusal && formatProblem(store.refusal),
      declared: knowledge.part(readDeclared),
      series,
      runs_here: here,
      skipped: history?.skipped ?? 0,
      problems: store.refusal ? [store.refusal] : (history?.problems ?? []),
    };
  },
});

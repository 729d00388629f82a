import * as z from 'zod';
import { runsAtHand } from '@/db/queries/samples';
import { declarationOf, declaredSchema, readDeclared } from '@/lib/engine/metrics/declared';
import { pointSchema } from '@/lib/engine/metrics/sample';
import { currentStore } from '@/lib/engine/metrics/store';
import { byConcern, RECENT_SAMPLES, trendOf, trendSchema } from '@/lib/engine/metrics/trend';
import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import { noInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { formatProblem, problemSchema } from '@/lib/system/problems';
import { byName, openHistory } from './history';

const text = z.string().nullable();

const listedSchema = z.object({
  key: z.string(),
  repo: text,
  title: z.string(),
  /** Whether a gate still measures it. */
  declared: z.boolean(),
  file: z.string(),
  trend: trendSchema,
  /** The latest values, oldest first. Null is a gap. */
  recent: z.array(z.number().nullable()),
  latest: pointSchema,
});
export type ListedSeries = z.infer<typeof listedSchema>;

export const listMetrics = defineOperation({
  name: 'metrics.list',
  summary: 'The declared measures, and each recorded series with its trend, slides first',
  roles: MAY.read,
  runs: 'records',
  input: noInput,
  output: z.object({
    store: z.string(),
    where: text,
    refusal: text,
    declared: z.array(declaredSchema),
    series: z.array(listedSchema),
    /** Of the runs in which slides began, those that are in these records. */
    runs_here: z.array(z.string()),
    skipped: z.number(),
    problems: z.array(problemSchema),
  }),
  async run({ knowledge, records }) {
    requireDescriptor(knowledge.workspace);
    const db = await records();
    const store = currentStore(knowledge);
    const history = openHistory(db, knowledge, store);
    const series = (history?.series() ?? []).sort(byName).flatMap((id): ListedSeries[] => {
      const points = history?.points(id, { limit: RECENT_SAMPLES }) ?? [];
      const latest = points.at(-1);
      if (!history || !latest) return [];
      const measure = declarationOf(knowledge, id);
      const labels = { title: measure?.title ?? latest.metric, declared: measure !== undefined };
      const recent = points.map(({ value }) => value);
      return [{ ...id, ...labels, trend: trendOf(history.course(id)), recent, latest }];
    });
    return {
      store: store.name,
      where: store.where,
      refusal: store.refusal && formatProblem(store.refusal),
      declared: knowledge.part(readDeclared),
      series: series.sort((a, b) => Number(b.declared) - Number(a.declared) || byConcern(a.trend, b.trend)),
      runs_here: runsAtHand(
        db,
        series.map(({ trend }) => trend.slide?.run),
      ),
      skipped: history?.skipped ?? 0,
      problems: store.refusal ? [store.refusal] : (history?.problems ?? []),
    };
  },
});

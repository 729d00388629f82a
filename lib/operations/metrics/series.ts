import * as z from 'zod';
import type { Db } from '@/db/open';
import type { Knowledge } from '@/lib/engine/knowledge';
import { declarationOf } from '@/lib/engine/metrics/declared';
import type { History } from '@/lib/engine/metrics/history';
import { pointSchema, type SeriesId } from '@/lib/engine/metrics/sample';
import { byConcern, RECENT_SAMPLES, trendOf, trendSchema } from '@/lib/engine/metrics/trend';
import { byName } from './history';

export const listedSchema = z.object({
  key: z.string(),
  repo: z.string().nullable(),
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

/** Every series with its trend, slides first. A server works a trend out again only when its series has grown. */
export function listSeries(db: Db, knowledge: Knowledge, history: History): ListedSeries[] {
  const given = (id?: SeriesId): unknown[] => (history.stamp ? [db, history.stamp(id)] : [history]);
  const listed = (id: SeriesId & { file: string }): ListedSeries[] => {
    const points = history.points(id, { limit: RECENT_SAMPLES });
    const latest = points.at(-1);
    if (!latest) return [];
    const measure = declarationOf(knowledge, id);
    const labels = { title: measure?.title ?? latest.metric, declared: measure !== undefined };
    return [{ ...id, ...labels, trend: trendOf(history.course(id)), recent: points.map(({ value }) => value), latest }];
  };
  return knowledge.keep('series', given(), () =>
    history
      .series()
      .sort(byName)
      .flatMap((id) => knowledge.keep(`series ${JSON.stringify(id)}`, given(id), () => listed(id)))
      .sort((a, b) => Number(b.declared) - Number(a.declared) || byConcern(a.trend, b.trend)),
  );
}

import * as z from 'zod';
import type { Db } from '@/db/open';
import type { Knowledge } from '@/lib/engine/knowledge';
import { declarationOf } from '@/lib/engine/metrics/declared';
import type { History } from '@/lib/engine/metrics/history';
import { pointSchema, type SeriesId } from '@/lib/engine/metrics/sample';
import { byConcern, RECENT_SAMPLES, trendOf, trendSchema } from '@/lib/engine/metrics/trend';
import { cached } from '@/lib/system/cache';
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

/** Every series with its trend, slides first. */
export function listSeries(db: Db, knowledge: Knowledge, history: History): ListedSeries[] {
  // A shared store has no stamp, and is a new object at each call.
  const key = (id?: SeriesId): unknown[] => [db, history.stamp?.(id) ?? history];
  const measured = cached('series', key(), () =>
    history
      .series()
      .sort(byName)
      .flatMap((id) => cached(`series ${JSON.stringify(id)}`, key(id), () => measure(history, id))),
  );
  return measured
    .map((series) => {
      const declared = declarationOf(knowledge, series);
      return { ...series, title: declared?.title ?? series.latest.metric, declared: declared !== undefined };
    })
    .sort((a, b) => Number(b.declared) - Number(a.declared) || byConcern(a.trend, b.trend));
}

function measure(history: History, id: SeriesId & { file: string }): Omit<ListedSeries, 'title' | 'declared'>[] {
  const points = history.points(id, { limit: RECENT_SAMPLES });
  const latest = points.at(-1);
  if (!latest) return [];
  return [{ ...id, trend: trendOf(history.course(id)), recent: points.map(({ value }) => value), latest }];
}

import * as z from 'zod';
import type { Db } from '@/db/open';
import { appendPoints, databaseHistory } from '@/db/queries/metrics';
import type { Trends } from '@/lib/engine/bundles/records';
import type { Knowledge } from '@/lib/engine/knowledge';
import { pointSchema, pointsOf, type SeriesId } from '@/lib/engine/metrics/sample';
import { appendShared, readSharedHistory } from '@/lib/engine/metrics/shared-history';
import type { MetricHistory } from '@/lib/engine/metrics/store';
import { currentStore, declarationOf, readMeasures, type Store, storeOfRun } from '@/lib/engine/metrics/store';
import { byConcern, RECENT_SAMPLES, trendOf, trendSchema } from '@/lib/engine/metrics/trend';
import type { Result, RunStart } from '@/lib/engine/runs/records';
import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import type { Context } from '@/lib/operations/context';
import { findTeam } from '@/lib/services/team';
import { cached } from '@/lib/system/cache';
import { DeckError, errnoOf, isDeckError, messageOf } from '@/lib/system/errors';
import { suggestName, unknownName } from '@/lib/system/nearest';
import { listOf, unique } from '@/lib/system/words';
import { beforeWrite } from '@/lib/system/write-guard';

type Series = ReturnType<MetricHistory['series']>;

/** Null when the store keeps nothing. */
export function openHistory(db: Db, knowledge: Knowledge, { name, where }: Store): MetricHistory | null {
  if (where === null) return null;
  return name === 'shared' ? knowledge.part(readSharedHistory) : databaseHistory(db);
}

export async function requireHistory({ knowledge, records }: Context): Promise<MetricHistory> {
  requireDescriptor(knowledge.workspace);
  const store = currentStore(knowledge);
  const history = openHistory(await records(), knowledge, store);
  if (history) return history;
  const { message, next, source } = store.refusal ?? {
    message: 'No metric history is kept: metrics_store is off.',
    next: 'Run "deck toggle set metrics_store workspace" to keep it from the next run on.',
  };
  throw new DeckError('refused', message, next, source);
}

export const byName = (a: Series[number], b: Series[number]): number =>
  a.key.localeCompare(b.key) || (a.repo ?? '').localeCompare(b.repo ?? '');

/** The recorded series of a `<gate>.<metric>`, or of a measure's id alone. Without an id, all of them. */
export function requireSeries(
  knowledge: Knowledge,
  history: MetricHistory,
  id: string | undefined,
  repos: readonly string[],
): Series {
  const all = history.series().sort(byName);
  const isNamed = ({ key }: { key: string }): boolean => id === undefined || key === id || key.split('.').at(-1) === id;
  const named = all.filter(isNamed);
  if (id !== undefined && named.length === 0) {
    const declared = knowledge.part(readMeasures);
    const gate = declared.find(isNamed)?.gate;
    if (gate) throw new DeckError('not_found', `${id} has no sample yet.`, `Run the gate ${gate}: "deck gate run".`);
    throw unknownName('metric', id, unique([...all, ...declared].map(({ key }) => key)));
  }
  const sampled = unique(named.flatMap(({ repo }) => repo ?? []));
  const unsampled = repos.find((repo) => !sampled.includes(repo));
  if (unsampled !== undefined) {
    const hint = knowledge.workspace.repos.has(unsampled)
      ? `There are samples in ${listOf(sampled)}.`
      : suggestName(unsampled, sampled);
    const next = sampled.length > 0 ? hint : 'Leave the repository out.';
    throw new DeckError('not_found', `There is no sample${id ? ` of ${id}` : ''} in "${unsampled}".`, next);
  }
  return repos.length === 0 ? named : named.filter(({ repo }) => repo !== null && repos.includes(repo));
}

export const listedSeriesSchema = z.object({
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
export type ListedSeries = z.infer<typeof listedSeriesSchema>;

/** Every series with its trend, slides first. */
export function listSeries(db: Db, knowledge: Knowledge, history: MetricHistory): ListedSeries[] {
  // A shared store has no stamp, and is a new object at each call.
  const key = (id?: SeriesId): unknown[] => [db, history.stamp?.(id) ?? history];
  const measured = cached('series', key(), () =>
    history
      .series()
      .sort(byName)
      .flatMap((id) => cached(`series ${JSON.stringify(id)}`, key(id), () => summarize(history, id))),
  );
  return measured
    .map((series) => {
      const declared = declarationOf(knowledge, series);
      return { ...series, title: declared?.title ?? series.latest.metric, declared: declared !== undefined };
    })
    .sort((a, b) => Number(b.declared) - Number(a.declared) || byConcern(a.trend, b.trend));
}

function summarize(
  history: MetricHistory,
  id: SeriesId & { file: string },
): Omit<ListedSeries, 'title' | 'declared'>[] {
  const points = history.points(id, { limit: RECENT_SAMPLES });
  const latest = points.at(-1);
  if (!latest) return [];
  return [{ ...id, trend: trendOf(history.summary(id)), recent: points.map(({ value }) => value), latest }];
}

/** Looks a trend up only when a bundle asks, since most of a task's results are no longer current. */
export function storedTrends(db: Db, knowledge: Knowledge): Trends {
  return (run, series) => {
    const history = openHistory(db, knowledge, storeOfRun(knowledge.workspace, run));
    return history && { trend: trendOf(history.summary(series, run.id)), problems: history.problems };
  };
}

/**
 * Whether a shared store is this machine's to write. With a team server it is the server's, which commits the samples:
 * were a laptop to write them too, its next pull would conflict.
 */
export async function mayShareSamples(
  knowledge: Knowledge,
  run: Pick<RunStart, 'toggles'> | undefined,
): Promise<boolean> {
  const store = run && storeOfRun(knowledge.workspace, run);
  if (store?.name !== 'shared' || !store.where || knowledge.part(findTeam)) return false;
  try {
    await beforeWrite(store.where);
    return true;
  } catch (error) {
    if (!isDeckError(error)) throw error;
    knowledge.warnings.push({ message: `Samples of this run were not kept. ${error.message}`, next: error.next });
    return false;
  }
}

export const haveMeasures = (results: readonly Result[]): boolean =>
  results.some(({ measured }) => measured.length > 0);

/** Adds what new results measured to the run's store. A store that cannot take it is a warning: the evidence stands. */
export function storeSamples(
  db: Db,
  knowledge: Knowledge,
  run: RunStart | undefined,
  results: readonly Result[],
  mayShare: boolean,
): void {
  if (!run) return;
  const { name, where, refusal } = storeOfRun(knowledge.workspace, run);
  if (refusal) knowledge.warnings.push(refusal);
  if (where === null || (name === 'shared' && !mayShare)) return;
  try {
    if (name === 'shared') appendShared(where, pointsOf(run, results));
    else appendPoints(db, pointsOf(run, results));
  } catch (error) {
    if (name !== 'shared' || !errnoOf(error)) throw error;
    knowledge.warnings.push({
      message: `Samples of this run were not kept: ${messageOf(error)}.`,
      next: 'Make metrics_dir a folder that you can write to.',
      source: { file: where },
    });
  }
}

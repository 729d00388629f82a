import { and, asc, count, desc, eq, gte, inArray, isNotNull, type SQL, sql } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { runs } from '@/db/schema/evidence';
import { samples } from '@/db/schema/metrics';
import type { History } from '@/lib/engine/metrics/history';
import { isSample, keyOf, type Point, type SeriesId } from '@/lib/engine/metrics/sample';
import { type Course, courseOf, RECENT_SAMPLES } from '@/lib/engine/metrics/trend';

type Row = typeof samples.$inferSelect;

const OLDEST_FIRST = [asc(samples.at), asc(samples.seq)];
const NEWEST_FIRST = [desc(samples.at), desc(samples.seq)];
const ALL = -1;

const inSeries = ({ key, repo }: SeriesId): SQL => sql`${samples.key} = ${key} and ${samples.repo} is ${repo}`;
const place = sql`(${samples.at}, ${samples.seq})`;

/** Storing a run's points twice changes nothing. */
export function appendPoints(db: Db, points: readonly Point[]): void {
  for (const point of points) {
    db.insert(samples)
      .values({ ...point, key: keyOf(point) })
      .onConflictDoNothing()
      .run();
  }
}

function select(db: Db, where: SQL | undefined, order: SQL[], limit: number): Row[] {
  return db
    .select()
    .from(samples)
    .where(where)
    .orderBy(...order)
    .limit(limit)
    .all();
}

export function databaseHistory(db: Db): History {
  return {
    skipped: 0,
    problems: [],
    series: () =>
      db
        .selectDistinct({ key: samples.key, repo: samples.repo })
        .from(samples)
        .all()
        .map((series) => ({ ...series, file: db.$client.name })),
    points(series, { limit = ALL, since, withoutGaps } = {}) {
      const filters = [since ? gte(samples.at, since) : undefined, withoutGaps ? hasValue : undefined];
      return select(db, and(inSeries(series), ...filters), NEWEST_FIRST, limit).reverse();
    },
    stamp: (series) =>
      series
        ? db.$client
            .prepare('select count(*) from samples where series_key = ? and repo is ?')
            .pluck()
            .get(series.key, series.repo)
        : db.$client.prepare('select max(seq) from samples').pluck().get(),
    course: (series, untilRun) => courseInDatabase(db, series, untilRun),
  };
}

// The plus keeps SQLite on the index by time, where it can stop at the limit, and off the one by value.
const hasValue = sql`+${samples.value} is not null`;

/** Loads a bounded number of rows, however long the series is. */
function courseInDatabase(db: Db, series: SeriesId, untilRun: string | undefined): Course {
  const ofRun = (run: string): SQL =>
    sql`${samples.run} = ${run} and +${samples.key} = ${series.key} and ${samples.repo} is ${series.repo}`;
  const [end] = untilRun ? select(db, and(ofRun(untilRun), hasValue), [], 1) : [];
  if (untilRun && !end) return courseOf([]);
  const within = and(inSeries(series), hasValue, end && sql`${place} <= (${end.at}, ${end.seq})`);
  const one = (where: SQL | undefined, order: SQL[]): (Row & { value: number }) | undefined =>
    select(db, where, order, 1).find((row): row is Row & { value: number } => row.value !== null);
  return {
    count: db.select({ rows: count() }).from(samples).where(within).get()?.rows ?? 0,
    first: one(within, OLDEST_FIRST),
    recent: select(db, within, NEWEST_FIRST, RECENT_SAMPLES)
      .reverse()
      .flatMap((row) => (isSample(row) ? [row] : [])),
    peak(better) {
      const byValue = better === 'higher' ? desc(samples.value) : asc(samples.value);
      // Here the plus does the opposite, so that the best value is found without sorting the series.
      const upToEnd = end && sql`(+${samples.at}, ${samples.seq}) <= (${end.at}, ${end.seq})`;
      const best = one(and(inSeries(series), isNotNull(samples.value), upToEnd), [byValue]);
      const last = best && one(and(within, eq(samples.value, best.value)), NEWEST_FIRST);
      return [last, last && one(and(within, sql`${place} > (${last.at}, ${last.seq})`), OLDEST_FIRST)];
    },
  };
}

/** Of the given runs, those that this database holds. A shared store also names the runs of other machines. */
export function runsAtHand(db: Db, ids: readonly (string | null | undefined)[]): string[] {
  const wanted = [...new Set(ids.flatMap((id) => id ?? []))];
  return db
    .select({ id: runs.id })
    .from(runs)
    .where(inArray(runs.id, wanted))
    .all()
    .map(({ id }) => id);
}

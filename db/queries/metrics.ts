import type { Db } from '@/db/open';
import { samples } from '@/db/schema/metrics';
import { isSample, type Point, pointSchema, type SeriesId, seriesKey } from '@/lib/engine/metrics/sample';
import type { MetricHistory } from '@/lib/engine/metrics/store';
import { RECENT_SAMPLES, type SeriesSummary, summarizeSeries } from '@/lib/engine/metrics/trend';

// Written as SQL: a trend takes six queries, and building them would take several times as long as running them.

type Row = typeof samples.$inferSelect;
type Values = Record<string, string | number | null | undefined>;

const FIELDS = pointSchema.keyof().options.filter((field) => field !== 'check');
const COLUMNS = FIELDS.join(', ');
const IN_SERIES = 'series_key = :key and repo is :repo';
// The plus keeps SQLite on the index by time, where it can stop at the limit, and off the one by value.
const HAS_VALUE = '+value is not null';
const OLDEST_FIRST = 'order by at, seq';
const NEWEST_FIRST = 'order by at desc, seq desc';
const ALL = -1;

/** Storing a run's points twice changes nothing. */
export function appendPoints(db: Db, points: readonly Point[]): void {
  const insert = db.$client.prepare(`
    insert into samples (series_key, check_key, ${COLUMNS}) values (?, ?, ${FIELDS.map(() => '?')}) on conflict do nothing`);
  for (const point of points) insert.run(seriesKey(point), point.check, ...FIELDS.map((field) => point[field]));
}

function select(db: Db, where: string, values: Values): Row[] {
  const statement = `select seq, series_key as key, check_key as "check", ${COLUMNS} from samples where ${where}`;
  return db.$client.prepare<Values, Row>(statement).all(values);
}

const countOf = (db: Db, where: string, values: Values): number =>
  db.$client.prepare<Values, number>(`select count(*) from samples where ${where}`).pluck().get(values) ?? 0;

export function databaseHistory(db: Db): MetricHistory {
  return {
    skipped: 0,
    problems: [],
    series: () =>
      db
        .selectDistinct({ key: samples.key, repo: samples.repo })
        .from(samples)
        .all()
        .map((series) => ({ ...series, file: db.$client.name })),
    points({ key, repo }, { limit = ALL, since, withoutGaps } = {}) {
      const where = [IN_SERIES, since && 'at >= :since', withoutGaps && HAS_VALUE].filter(Boolean).join(' and ');
      return select(db, `${where} ${NEWEST_FIRST} limit :limit`, { key, repo, since, limit }).reverse();
    },
    stamp: (series) =>
      series ? countOf(db, IN_SERIES, { ...series }) : db.$client.prepare('select max(seq) from samples').pluck().get(),
    summary: (series, untilRun) => summarizeInDatabase(db, series, untilRun),
  };
}

/** Loads a bounded number of rows, however long the series is. */
function summarizeInDatabase(db: Db, { key, repo }: SeriesId, run: string | undefined): SeriesSummary {
  const [end] = run ? select(db, `run = :run and +${IN_SERIES} and ${HAS_VALUE} limit 1`, { key, repo, run }) : [];
  if (run && !end) return summarizeSeries([]);
  const values = { key, repo, end_at: end?.at, end_seq: end?.seq };
  const upToEnd = (at: string): string => (end ? `and (${at}, seq) <= (:end_at, :end_seq)` : '');
  const within = `${IN_SERIES} and ${HAS_VALUE} ${upToEnd('at')}`;
  const one = (where: string, more: Values = {}): (Row & { value: number }) | undefined =>
    select(db, `${where} limit 1`, { ...values, ...more }).find(
      (row): row is Row & { value: number } => row.value !== null,
    );
  return {
    count: countOf(db, within, values),
    first: one(`${within} ${OLDEST_FIRST}`),
    recent: select(db, `${within} ${NEWEST_FIRST} limit ${RECENT_SAMPLES}`, values)
      .reverse()
      .flatMap((row) => (isSample(row) ? [row] : [])),
    peak(better) {
      // Here the plus does the opposite, so that the best value is found without sorting the series.
      const byValue = `order by value ${better === 'higher' ? 'desc' : 'asc'}`;
      const best = one(`${IN_SERIES} and value is not null ${upToEnd('+at')} ${byValue}`);
      const last = best && one(`${within} and value = :value ${NEWEST_FIRST}`, { value: best.value });
      return [
        last,
        last && one(`${within} and (at, seq) > (:at, :seq) ${OLDEST_FIRST}`, { at: last.at, seq: last.seq }),
      ];
    },
  };
}

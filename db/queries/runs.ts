import { and, count, desc, eq, inArray, isNotNull, isNull, lt, ne, type SQL, sql } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { heartbeats, results, runEnds, runs, snapshots } from '@/db/schema/evidence';
import { ranTasks } from '@/db/schema/stamps';
import { prepared } from '@/db/statements';
import {
  IMPORTED_ID,
  type Result,
  type Run,
  type RunEnd,
  type RunStart,
  type Snapshot,
} from '@/lib/engine/runs/records';

/** Imported runs have no fingerprints. They are listed, but give a task no result, level or reach. */
export const isEvidence = sql`${runs.id} not glob ${`${IMPORTED_ID}*`}`;

// The appends are written as SQL, since building them would take longer than running them.

/** Each append returns whether it added a row: storing a record twice changes nothing. */
export function appendRun(db: Db, start: RunStart, by: Pick<Run, 'actor' | 'origin'>): boolean {
  const statement = 'insert into runs (id, task, actor, origin, start) values (?, ?, ?, ?, ?) on conflict do nothing';
  return (
    db.$client.prepare(statement).run(start.id, start.task, by.actor, by.origin, JSON.stringify(start)).changes > 0
  );
}

export function appendResult(db: Db, run: string, result: Result): boolean {
  const statement = 'insert into results (run, check_key, repo, result) values (?, ?, ?, ?) on conflict do nothing';
  return db.$client.prepare(statement).run(run, result.check, result.repo, JSON.stringify(result)).changes > 0;
}

export function appendEnd(db: Db, run: string, end: RunEnd): boolean {
  const statement = 'insert into run_ends (run, outcome, finished) values (?, ?, ?) on conflict do nothing';
  return db.$client.prepare(statement).run(run, end.outcome, end.finished).changes > 0;
}

export function appendSnapshot(db: Db, id: string, units: Snapshot): void {
  db.$client
    .prepare('insert into snapshots (id, units) values (?, ?) on conflict do nothing')
    .run(id, JSON.stringify(units));
}

/** Returns whether other checks are under way than at the last beat. */
export function beat(db: Db, run: string, running: string[]): boolean {
  const before = db.select().from(heartbeats).where(eq(heartbeats.run, run)).get();
  const set = { at: new Date().toISOString(), running };
  db.insert(heartbeats)
    .values({ run, ...set })
    .onConflictDoUpdate({ target: heartbeats.run, set })
    .run();
  return before?.running.join() !== running.join();
}

/** Who started a run, for which task, and whether it has ended. */
export function findRunOwner(
  db: Db,
  id: string,
): { task: string; actor: string; origin: Run['origin']; ended: string | null } | undefined {
  return db
    .select({ task: runs.task, actor: runs.actor, origin: runs.origin, ended: runEnds.finished })
    .from(runs)
    .leftJoin(runEnds, eq(runEnds.run, runs.id))
    .where(eq(runs.id, id))
    .get();
}

export const findRunStart = (db: Db, id: string): RunStart | undefined => startOfRun(db).get({ id })?.start;

const startOfRun = prepared((db) =>
  db
    .select({ start: runs.start })
    .from(runs)
    .where(eq(runs.id, sql.placeholder('id')))
    .prepare(),
);
const runById = runLoader(eq(runs.id, sql.placeholder('key')));
const runsByTask = runLoader(sql`${runs.task} = ${sql.placeholder('key')} and ${isEvidence}`);

export const findRun = (db: Db, id: string): Run | undefined => runById(db, id)[0];

/** Oldest first, without imported ones. */
export const runsOfTask = (db: Db, task: string): Run[] => runsByTask(db, task);

export const hasPassedRun = (db: Db): boolean =>
  db.select({ run: runEnds.run }).from(runEnds).where(eq(runEnds.outcome, 'passed')).limit(1).get() !== undefined;

export const hasRuns = (db: Db, task: string): boolean =>
  db.select({ task: ranTasks.task }).from(ranTasks).where(eq(ranTasks.task, task)).get() !== undefined;

export interface RunFilter {
  task?: string | undefined;
  repo?: string | undefined;
  before?: number | undefined;
}

/** Newest first. `next` is the `before` of the following page. */
export function pageOfRuns(
  db: Db,
  { task, repo, before }: RunFilter,
  limit: number,
): { runs: { id: string; ended: string | null }[]; next: number | null } {
  const inRepo = (name: string): SQL =>
    inArray(runs.id, db.select({ run: results.run }).from(results).where(eq(results.repo, name)));
  const filter = and(
    task ? eq(runs.task, task) : undefined,
    repo ? inRepo(repo) : undefined,
    before ? lt(runs.seq, before) : undefined,
  );
  const found = db
    .select({ seq: runs.seq, id: runs.id, ended: runEnds.finished })
    .from(runs)
    .leftJoin(runEnds, eq(runEnds.run, runs.id))
    .where(filter)
    .orderBy(desc(runs.seq))
    .limit(limit + 1)
    .all();
  return { runs: found.slice(0, limit), next: found.length > limit ? (found[limit - 1]?.seq ?? null) : null };
}

/** Tasks that have runs, the most recently run first. */
export function pageOfTasks(
  db: Db,
  offset: number,
  limit: number,
  frozen?: boolean,
  without?: string,
): { tasks: string[]; total: number } {
  const others = without === undefined ? undefined : ne(ranTasks.task, without);
  const filter = and(others, frozen === undefined ? undefined : (frozen ? isNotNull : isNull)(ranTasks.frozen));
  // Most tasks are finished, so the index by time finds a page of them sooner than a sort of them all.
  const walked = frozen ? and(others, sql`+${ranTasks.frozen} is not null`) : filter;
  const rows = db
    .select()
    .from(ranTasks)
    .where(walked)
    .orderBy(desc(ranTasks.lastRun))
    .limit(limit)
    .offset(offset)
    .all();
  const total = db.select({ total: count() }).from(ranTasks).where(filter).get()?.total ?? 0;
  return { tasks: rows.map(({ task }) => task), total };
}

export function snapshotsOf(db: Db, ofRuns: readonly Run[]): Map<string, Snapshot> {
  const ids = [...new Set(ofRuns.flatMap((run) => run.results.map(({ snapshot }) => snapshot)))];
  return new Map(
    db
      .select()
      .from(snapshots)
      .where(inArray(snapshots.id, ids))
      .all()
      .map(({ id, units }) => [id, units]),
  );
}

function runLoader(filter: SQL): (db: Db, key: string) => Run[] {
  const starts = prepared((db) =>
    db
      .select()
      .from(runs)
      .leftJoin(runEnds, eq(runEnds.run, runs.id))
      .leftJoin(heartbeats, eq(heartbeats.run, runs.id))
      .where(filter)
      .orderBy(runs.seq)
      .prepare(),
  );
  const found = prepared((db) =>
    db
      .select()
      .from(results)
      .where(inArray(results.run, db.select({ id: runs.id }).from(runs).where(filter)))
      .orderBy(results.seq)
      .prepare(),
  );
  return (db, key) => {
    const loaded = new Map<string, Run>(
      starts(db)
        .all({ key })
        .map(({ runs: { id, start, actor, origin }, run_ends: end, heartbeats: heartbeat }) => [
          id,
          { ...start, actor, origin, end, heartbeat, results: [] },
        ]),
    );
    for (const { run, seq, result } of found(db).all({ key })) loaded.get(run)?.results.push({ ...result, seq });
    return [...loaded.values()];
  };
}

import { and, count, eq, isNotNull, isNull, lt, type SQL, sql } from 'drizzle-orm';
import QuickLRU from 'quick-lru';
import { type Db, prepared } from '@/db/open';
import { unpack } from '@/db/packed';
import { testFailures, testReports } from '@/db/schema/runs';
import type { TestReport } from '@/lib/engine/test-reports/schema';

export function putTestReport(db: Db, id: string, content: Buffer): void {
  db.insert(testReports).values({ id, at: new Date().toISOString(), content }).onConflictDoNothing().run();
}

/** Keeps a report that has come again from being removed as old. Returns whether it is stored. */
export const renewTestReport = (db: Db, id: string): boolean =>
  db.update(testReports).set({ at: new Date().toISOString() }).where(eq(testReports.id, id)).run().changes > 0;

export const packedTestReport = (db: Db, id: string): Buffer | undefined =>
  db.select({ content: testReports.content }).from(testReports).where(eq(testReports.id, id)).get()?.content;

/** Compressed. A list of bundles reads many small reports, and a large one can take tens of megabytes. */
const SMALL_BYTES = 16 * 1024;
const recent = prepared(() => ({
  small: new QuickLRU<string, TestReport>({ maxSize: 100 }),
  large: new QuickLRU<string, TestReport>({ maxSize: 2 }),
}));

/** Callers share the value, so nobody may change it. */
export function findTestReport(db: Db, id: string): TestReport | undefined {
  const { small, large } = recent(db);
  const known = small.get(id) ?? large.get(id);
  const content = known ? undefined : packedTestReport(db, id);
  if (!content) return known;
  const report = unpack<TestReport>(content);
  (content.length > SMALL_BYTES ? large : small).set(id, report);
  return report;
}

/** The reports that last came before a time, apart from those in the runs of a task that is still in flight. */
export function oldTestReports(db: Db, before: string): string[] {
  const inFlight = sql`
    select result ->> '$.report.id' as id from ran_tasks cross join runs using (task) cross join results on results.run = runs.id
    where frozen is null and result ->> '$.report.id' is not null`;
  return db
    .select({ id: testReports.id })
    .from(testReports)
    .where(and(lt(testReports.at, before), sql`${testReports.id} not in (${inFlight})`))
    .all()
    .map(({ id }) => id);
}

export function removeTestReport(db: Db, id: string, before: string): void {
  db.delete(testReports)
    .where(and(eq(testReports.id, id), lt(testReports.at, before)))
    .run();
  for (const kept of Object.values(recent(db))) kept.delete(id);
}

type TestFailure = typeof testFailures.$inferSelect;

export function addTestFailures(db: Db, failures: Omit<TestFailure, 'seq' | 'passedRun' | 'passedAt'>[]): void {
  if (failures.length > 0) db.insert(testFailures).values(failures).run();
}

/** The failures on some inputs that no pass has followed. */
export const openTestFailures = (db: Db, inputs: string): TestFailure[] =>
  db
    .select()
    .from(testFailures)
    .where(and(eq(testFailures.inputs, inputs), isNull(testFailures.passedRun)))
    .all();

export function notePass(db: Db, failure: number, passedRun: string): void {
  db.update(testFailures)
    .set({ passedRun, passedAt: new Date().toISOString() })
    .where(eq(testFailures.seq, failure))
    .run();
}

/** Those that passed in a run after they had failed on the same inputs. */
export const flakyTestsOfRun = (db: Db, run: string, check: string): Pick<TestFailure, 'name' | 'file'>[] =>
  db
    .select({ name: testFailures.name, file: testFailures.file })
    .from(testFailures)
    .where(and(eq(testFailures.check, check), isNotNull(testFailures.passedRun), eq(testFailures.passedRun, run)))
    .all();

interface FlakyRow extends Pick<TestFailure, 'check' | 'gate' | 'repo' | 'name' | 'file'> {
  times: number;
  at: string;
  failed_run: string;
  passed_run: string;
}

/** One row for each test, with its last two runs. The one that was last seen to be flaky comes first. */
export function pageOfFlakyTests(
  db: Db,
  filter: { repo?: string | undefined; gate?: string | undefined },
  offset: number,
  limit: number,
): { tests: FlakyRow[]; total: number } {
  const { check, gate, repo, name, file, passedAt, failedRun, passedRun } = testFailures;
  const where: SQL | undefined = and(
    isNotNull(passedRun),
    filter.repo ? eq(repo, filter.repo) : undefined,
    filter.gate ? eq(gate, filter.gate) : undefined,
  );
  // Beside max(), SQLite takes the other columns from the row that has it. One pass may follow several failures.
  const last = sql<string>`max(${passedAt} || printf('%015d', ${testFailures.seq}))`;
  const tests = db
    .select({
      ...{ check, gate, repo, name, file, last, times: count(), failed_run: failedRun },
      at: sql<string>`${passedAt}`,
      passed_run: sql<string>`${passedRun}`,
    })
    .from(testFailures)
    .where(where)
    .groupBy(check, name, file)
    .orderBy(sql`${last} desc`)
    .limit(limit)
    .offset(offset)
    .all();
  const each = db.selectDistinct({ check, name, file }).from(testFailures).where(where).as('each');
  return { tests, total: db.select({ total: count() }).from(each).get()?.total ?? 0 };
}

import { and, desc, eq, gt, ne, sql } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { reports } from '@/db/schema/evidence';
import { prepared } from '@/db/statements';
import type { Report } from '@/lib/engine/checkout/report';

export function reportsOfTask(db: Db, task: string): Map<string, Report> {
  return new Map(
    db
      .select()
      .from(reports)
      .where(eq(reports.task, task))
      .all()
      .map(({ repo, report }) => [repo, report]),
  );
}

export function putReport(db: Db, task: string, report: Report): void {
  const statement = `insert into reports (task, repo, at, report) values (?, ?, ?, ?)
    on conflict do update set at = excluded.at, report = excluded.report`;
  db.$client.prepare(statement).run(task, report.repo, report.at, JSON.stringify(report));
}

/** The last look that another task took at the same branch on the same machine, if it came after this report. */
export function laterSighting(
  db: Db,
  task: string,
  { repo, at, branch, machine, worktree }: Report,
): Report | undefined {
  return lastAfter(db).get({ task, repo, at, branch, machine, worktree })?.report;
}

const lastAfter = prepared((db) => {
  const given = sql.placeholder;
  const same = (key: string) => sql`json_extract(${reports.report}, ${`$.${key}`}) is ${given(key)}`;
  const isLater = and(eq(reports.repo, given('repo')), gt(reports.at, given('at')), ne(reports.task, given('task')));
  const filter = and(isLater, same('branch'), same('machine'), same('worktree'));
  return db.select().from(reports).where(filter).orderBy(desc(reports.at)).limit(1).prepare();
});

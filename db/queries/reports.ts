import { and, desc, eq, gt, ne, sql } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { reports } from '@/db/schema/evidence';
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
  const set = { at: report.at, report };
  db.insert(reports)
    .values({ task, repo: report.repo, ...set })
    .onConflictDoUpdate({ target: [reports.task, reports.repo], set })
    .run();
}

/** The last look that another task took at the same branch on the same machine, if it came after this report. */
export function laterSighting(db: Db, task: string, report: Report): Report | undefined {
  const same = (key: 'branch' | 'machine' | 'worktree') =>
    sql`json_extract(${reports.report}, ${`$.${key}`}) is ${report[key]}`;
  const isLater = and(eq(reports.repo, report.repo), gt(reports.at, report.at), ne(reports.task, task));
  const filter = and(isLater, same('branch'), same('machine'), same('worktree'));
  return db.select().from(reports).where(filter).orderBy(desc(reports.at)).limit(1).get()?.report;
}

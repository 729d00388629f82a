import { eq } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { mountReports } from '@/db/schema/mounts';
import type { MountReport } from '@/lib/engine/mounts/report';

export function mountsOfTask(db: Db, task: string): MountReport[] {
  const rows = db.select().from(mountReports).where(eq(mountReports.task, task)).all();
  return rows.map(({ report }) => report);
}

export function putMountReport(db: Db, task: string, report: MountReport): void {
  db.insert(mountReports)
    .values({ task, machine: report.machine, report })
    .onConflictDoUpdate({ target: [mountReports.task, mountReports.machine], set: { report } })
    .run();
}

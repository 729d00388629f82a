import { and, desc, eq, getTableColumns } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { revisions } from '@/db/schema/revisions';

export type RevisionRow = typeof revisions.$inferSelect;

export function appendRevision(db: Db, row: RevisionRow): void {
  db.insert(revisions).values(row).run();
}

/** Without a number, the latest. */
export function findRevision(db: Db, task: string, number?: number): RevisionRow | undefined {
  const filter = and(eq(revisions.task, task), number === undefined ? undefined : eq(revisions.number, number));
  return db.select().from(revisions).where(filter).orderBy(desc(revisions.number)).limit(1).get();
}

/** Newest first, without their bundles. */
export function revisionsOf(db: Db, task: string): Omit<RevisionRow, 'bundle'>[] {
  const { bundle: _bundle, ...columns } = getTableColumns(revisions);
  return db.select(columns).from(revisions).where(eq(revisions.task, task)).orderBy(desc(revisions.number)).all();
}

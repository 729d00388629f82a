import { eq } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { removedLogs } from '@/db/schema/hosting';

type RemovedLog = typeof removedLogs.$inferSelect;

export function noteRemovedLog(db: Db, row: RemovedLog): void {
  db.insert(removedLogs).values(row).onConflictDoUpdate({ target: removedLogs.file, set: row }).run();
}

export const findRemovedLog = (db: Db, file: string): RemovedLog | undefined =>
  db.select().from(removedLogs).where(eq(removedLogs.file, file)).get();

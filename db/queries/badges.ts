import { eq } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { badgeLinks } from '@/db/schema/notifications';

/** The task's key: the one it has, else `fresh`. */
export function keepBadgeKey(db: Db, task: string, fresh: string): string {
  const insert = db.insert(badgeLinks).values({ task, key: fresh });
  return insert.onConflictDoUpdate({ target: badgeLinks.task, set: { task } }).returning().get().key;
}

export const taskOfBadge = (db: Db, key: string): string | undefined =>
  db.select().from(badgeLinks).where(eq(badgeLinks.key, key)).get()?.task;

export const dropBadgeKey = (db: Db, task: string): boolean =>
  db.delete(badgeLinks).where(eq(badgeLinks.task, task)).run().changes > 0;

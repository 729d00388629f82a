import { desc, eq, notInArray } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { copies } from '@/db/schema/team';
import { LIMITS } from '@/lib/system/limits';

export const findCopy = (db: Db, key: string): { at: string; answer: unknown } | undefined =>
  db.select().from(copies).where(eq(copies.key, key)).get();

export function putCopy(db: Db, key: string, answer: unknown): void {
  const set = { at: new Date().toISOString(), answer };
  db.insert(copies)
    .values({ key, ...set })
    .onConflictDoUpdate({ target: copies.key, set })
    .run();
  const newest = db.select({ key: copies.key }).from(copies).orderBy(desc(copies.at)).limit(LIMITS.copiesKept);
  db.delete(copies).where(notInArray(copies.key, newest)).run();
}

import { desc, eq, getTableColumns, sql } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { users } from '@/db/schema/accounts';
import { shares } from '@/db/schema/shares';
import type { PersonRow } from './accounts';

export type ShareRow = typeof shares.$inferSelect & { owner: PersonRow };

const withOwner = (db: Db) =>
  db
    .select({ ...getTableColumns(shares), owner: users })
    .from(shares)
    .innerJoin(users, eq(users.id, shares.ownerId));

export function saveShare(db: Db, share: typeof shares.$inferInsert): void {
  db.insert(shares).values(share).run();
}

/** Newest first. */
export function sharesOf(db: Db, task?: string): ShareRow[] {
  const wanted = task === undefined ? undefined : eq(shares.task, task);
  return withOwner(db)
    .where(wanted)
    .orderBy(desc(sql`${shares}.rowid`))
    .all();
}

export const shareById = (db: Db, id: string): ShareRow | undefined => withOwner(db).where(eq(shares.id, id)).get();

export const shareByHash = (db: Db, hash: string): ShareRow | undefined =>
  withOwner(db).where(eq(shares.hash, hash)).get();

export function markShareRevoked(db: Db, id: string, revokedAt: string): void {
  db.update(shares).set({ revokedAt }).where(eq(shares.id, id)).run();
}

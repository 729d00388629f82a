import { eq, getTableColumns, sql } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { tokens, users } from '@/db/schema/accounts';
import type { PersonRow } from './people';

export type TokenRow = typeof tokens.$inferSelect & { owner: PersonRow };

const withOwner = (db: Db) =>
  db
    .select({ ...getTableColumns(tokens), owner: users })
    .from(tokens)
    .innerJoin(users, eq(users.id, tokens.ownerId));

export function saveToken(db: Db, token: typeof tokens.$inferInsert): void {
  db.insert(tokens).values(token).run();
}

export function allTokens(db: Db): TokenRow[] {
  return withOwner(db).orderBy(sql`${tokens}.rowid`).all();
}

export function tokenByHash(db: Db, hash: string): TokenRow | undefined {
  return withOwner(db).where(eq(tokens.hash, hash)).get();
}

export function markRevoked(db: Db, id: string, revokedAt: string): void {
  db.update(tokens).set({ revokedAt }).where(eq(tokens.id, id)).run();
}

export function markUsed(db: Db, id: string, usedAt: string): void {
  db.update(tokens).set({ usedAt }).where(eq(tokens.id, id)).run();
}

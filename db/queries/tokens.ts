import { eq, getTableColumns, sql } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { tokens, users } from '@/db/schema/accounts';

export type TokenRow = typeof tokens.$inferSelect & { owner: string };

const withOwner = (db: Db) =>
  db
    .select({ ...getTableColumns(tokens), owner: users.name })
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

export function tokenStatus(token: TokenRow): 'active' | 'expired' | 'revoked' {
  if (token.revokedAt) return 'revoked';
  return token.expiresAt > new Date().toISOString() ? 'active' : 'expired';
}

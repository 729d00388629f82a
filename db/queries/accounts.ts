import { and, eq, gt, lte } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { signInLinks, users } from '@/db/schema/accounts';

export function saveSignInLink(db: Db, link: typeof signInLinks.$inferInsert): void {
  db.delete(signInLinks).where(lte(signInLinks.expiresAt, new Date().toISOString())).run();
  db.insert(signInLinks).values(link).run();
}

const usable = (hash: string) => and(eq(signInLinks.hash, hash), gt(signInLinks.expiresAt, new Date().toISOString()));

/** The name of the person whom a link would sign in. */
export function peekSignInLink(db: Db, hash: string): string | null {
  const joined = db.select({ name: users.name }).from(signInLinks).innerJoin(users, eq(users.id, signInLinks.userId));
  return joined.where(usable(hash)).get()?.name ?? null;
}

/** Returns the user's id. One statement, so of two requests with one link only one gets it. */
export function spendSignInLink(db: Db, hash: string): string | null {
  return db.delete(signInLinks).where(usable(hash)).returning().get()?.userId ?? null;
}

/** Ends a person's earlier links, so that only the last one sent works. */
export function dropLinksOf(db: Db, userId: string): void {
  db.delete(signInLinks).where(eq(signInLinks.userId, userId)).run();
}

/** When the unused link of each person who has one expires. */
export function linkExpiries(db: Db): Map<string, string> {
  const rows = db.select().from(signInLinks).where(gt(signInLinks.expiresAt, new Date().toISOString())).all();
  return new Map(rows.filter(({ kind }) => kind !== 'sign_in').map(({ userId, expiresAt }) => [userId, expiresAt]));
}

import { randomUUID } from 'node:crypto';
import { and, eq, gt, inArray, isNotNull, lte, ne } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { accounts, sessions, signInLinks, users } from '@/db/schema/accounts';

type LinkKind = (typeof signInLinks.$inferSelect)['kind'];
export type LinkHolder = Pick<typeof users.$inferSelect, 'name' | 'email' | 'role'> & { kind: LinkKind };

export function saveSignInLink(db: Db, link: typeof signInLinks.$inferInsert): void {
  db.delete(signInLinks).where(lte(signInLinks.expiresAt, new Date().toISOString())).run();
  db.insert(signInLinks).values(link).run();
}

const usable = (hash: string) => and(eq(signInLinks.hash, hash), gt(signInLinks.expiresAt, new Date().toISOString()));

/** The person whom a link would sign in. */
export function peekSignInLink(db: Db, hash: string): LinkHolder | null {
  const columns = { name: users.name, email: users.email, role: users.role, kind: signInLinks.kind };
  const joined = db.select(columns).from(signInLinks).innerJoin(users, eq(users.id, signInLinks.userId));
  return joined.where(usable(hash)).get() ?? null;
}

/** Returns the user's id. One statement, so of two requests with one link only one gets it. */
export function spendSignInLink(db: Db, hash: string, kinds: LinkKind[]): string | null {
  const wanted = and(usable(hash), inArray(signInLinks.kind, kinds));
  return db.delete(signInLinks).where(wanted).returning().get()?.userId ?? null;
}

export function dropInvitationsOf(db: Db, userId: string): void {
  db.delete(signInLinks)
    .where(and(eq(signInLinks.userId, userId), eq(signInLinks.kind, 'invitation')))
    .run();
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

const passwordOf = (userId: string) => and(eq(accounts.userId, userId), isNotNull(accounts.password));

export function passwordHashOf(db: Db, userId: string): string | null {
  return db.select().from(accounts).where(passwordOf(userId)).get()?.password ?? null;
}

/** Whoever knew the old password, or holds a link, is out: every session but `keptSession` ends. */
export function replacePassword(db: Db, userId: string, password: string, keptSession = ''): void {
  const now = new Date();
  const row = { id: randomUUID(), userId, accountId: userId, providerId: 'credential', password };
  db.delete(accounts).where(passwordOf(userId)).run();
  db.insert(accounts)
    .values({ ...row, createdAt: now, updatedAt: now })
    .run();
  db.delete(sessions)
    .where(and(eq(sessions.userId, userId), ne(sessions.id, keptSession)))
    .run();
  dropLinksOf(db, userId);
}

import { and, eq, gt, lte } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { signInLinks, users } from '@/db/schema/accounts';

const OWNER_ID = 'owner';

/** The account of whoever runs the CLI on this machine. Returns its id. */
export function saveOwner(db: Db, name: string): string {
  const now = new Date();
  // better-auth needs an address; this one can never receive mail.
  const identity = { id: OWNER_ID, email: 'owner@deck.invalid', emailVerified: true, role: 'admin' };
  db.insert(users)
    .values({ ...identity, name, createdAt: now, updatedAt: now })
    .onConflictDoUpdate({ target: users.id, set: { name, updatedAt: now } })
    .run();
  return OWNER_ID;
}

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

import { and, eq, isNotNull, isNull, sql } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { accounts, sessions, shares, signInLinks, tokens, users } from '@/db/schema/accounts';
import { audit } from '@/db/schema/activity';

export type PersonRow = typeof users.$inferSelect;
type Changes = Partial<Pick<PersonRow, 'name' | 'email' | 'role' | 'logins' | 'signedInAt' | 'removedAt'>>;

/** Those who were removed too. */
export function allPeople(db: Db): PersonRow[] {
  return db.select().from(users).orderBy(sql`rowid`).all();
}

export function personById(db: Db, id: string): PersonRow | undefined {
  return db.select().from(users).where(eq(users.id, id)).get();
}

export function insertPerson(db: Db, person: Pick<PersonRow, 'id' | 'name' | 'email' | 'role'>): PersonRow {
  const now = new Date();
  // An admin vouches for the address.
  const row = { ...person, emailVerified: true, createdAt: now, updatedAt: now };
  return db.insert(users).values(row).returning().get();
}

export function updatePerson(db: Db, id: string, changes: Changes): PersonRow {
  const row = { ...changes, updatedAt: new Date() };
  return db.update(users).set(row).where(eq(users.id, id)).returning().get();
}

/** Ends sessions and unused links, and unties single sign-on. A password stays. */
export function signOutEverywhere(db: Db, id: string): void {
  db.delete(sessions).where(eq(sessions.userId, id)).run();
  db.delete(signInLinks).where(eq(signInLinks.userId, id)).run();
  db.delete(accounts)
    .where(and(eq(accounts.userId, id), isNull(accounts.password)))
    .run();
}

/** Ends every way in that the person has, or has handed out. */
export function endCredentials(db: Db, id: string, revokedAt: string): void {
  signOutEverywhere(db, id);
  db.delete(accounts).where(eq(accounts.userId, id)).run();
  for (const table of [tokens, shares]) {
    db.update(table)
      .set({ revokedAt })
      .where(and(eq(table.ownerId, id), isNull(table.revokedAt)))
      .run();
  }
}

export function deletePerson(db: Db, id: string): void {
  db.delete(users).where(eq(users.id, id)).run();
}

export function idsWithPassword(db: Db): Set<string> {
  const rows = db.select({ id: accounts.userId }).from(accounts).where(isNotNull(accounts.password)).all();
  return new Set(rows.map(({ id }) => id));
}

export function idsTiedToSignOn(db: Db): string[] {
  return db
    .select({ id: accounts.userId })
    .from(accounts)
    .where(isNull(accounts.password))
    .all()
    .map(({ id }) => id);
}

export function isNamedInAudit(db: Db, name: string): boolean {
  return db.select({ seq: audit.seq }).from(audit).where(eq(audit.actor, name)).limit(1).get() !== undefined;
}

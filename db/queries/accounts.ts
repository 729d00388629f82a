import { randomUUID } from 'node:crypto';
import { and, eq, getTableColumns, gt, inArray, isNotNull, isNull, lt, lte, ne, sql } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { accounts, approvedLogins, sessions, signInLinks, tokens, users } from '@/db/schema/accounts';
import { audit } from '@/db/schema/activity';
import { shares } from '@/db/schema/shares';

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

export function markTokenRevoked(db: Db, id: string, revokedAt: string): void {
  db.update(tokens).set({ revokedAt }).where(eq(tokens.id, id)).run();
}

export function markTokenUsed(db: Db, id: string, usedAt: string): void {
  db.update(tokens).set({ usedAt }).where(eq(tokens.id, id)).run();
}

type Approval = typeof approvedLogins.$inferSelect;

function dropExpiredApprovals(db: Db): void {
  db.delete(approvedLogins).where(lt(approvedLogins.expiresAt, new Date().toISOString())).run();
}

/** The first approval stands, so that nobody can slip their own account under another's terminal. */
export function saveApproval(db: Db, approval: Approval): boolean {
  dropExpiredApprovals(db);
  return db.insert(approvedLogins).values(approval).onConflictDoNothing().run().changes > 0;
}

/** It can be taken once. */
export function takeApproval(db: Db, hash: string): Approval | undefined {
  const isThere = db.select().from(approvedLogins).where(eq(approvedLogins.hash, hash)).get();
  if (!isThere) return undefined;
  dropExpiredApprovals(db);
  return db.delete(approvedLogins).where(eq(approvedLogins.hash, hash)).returning().get();
}

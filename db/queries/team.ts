import { and, desc, eq, isNotNull, notInArray } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { cachedAnswers, outbox } from '@/db/schema/team';
import { LIMITS } from '@/lib/system/limits';

export type OutboxEntry = typeof outbox.$inferSelect;

export function addOutboxEntry(db: Db, entry: Pick<OutboxEntry, 'server' | 'subject' | 'operation' | 'input'>): number {
  const row = { ...entry, at: new Date().toISOString() };
  return db.insert(outbox).values(row).returning({ seq: outbox.seq }).get().seq;
}

/** Oldest first, the refused ones too. */
export const outboxEntries = (db: Db, server: string): OutboxEntry[] =>
  db.select().from(outbox).where(eq(outbox.server, server)).orderBy(outbox.seq).all();

export function removeOutboxEntry(db: Db, seq: number): void {
  db.delete(outbox).where(eq(outbox.seq, seq)).run();
}

export function markRefused(db: Db, seq: number, refusal: string): void {
  db.update(outbox).set({ refusal }).where(eq(outbox.seq, seq)).run();
}

const refusedBy = (server: string) => and(eq(outbox.server, server), isNotNull(outbox.refusal));

export function retryRefused(db: Db, server: string): void {
  db.update(outbox).set({ refusal: null }).where(refusedBy(server)).run();
}

export function discardRefused(db: Db, server: string): void {
  db.delete(outbox).where(refusedBy(server)).run();
}

export const findCachedAnswer = (db: Db, key: string): { at: string; answer: unknown } | undefined =>
  db.select().from(cachedAnswers).where(eq(cachedAnswers.key, key)).get();

export function putCachedAnswer(db: Db, key: string, answer: unknown): void {
  const set = { at: new Date().toISOString(), answer };
  db.insert(cachedAnswers)
    .values({ key, ...set })
    .onConflictDoUpdate({ target: cachedAnswers.key, set })
    .run();
  const newest = db
    .select({ key: cachedAnswers.key })
    .from(cachedAnswers)
    .orderBy(desc(cachedAnswers.at))
    .limit(LIMITS.copiesKept);
  db.delete(cachedAnswers).where(notInArray(cachedAnswers.key, newest)).run();
}

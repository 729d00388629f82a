import { and, eq, isNotNull } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { outbox } from '@/db/schema/team';

export type Parcel = typeof outbox.$inferSelect;

export function addParcel(db: Db, parcel: Pick<Parcel, 'server' | 'subject' | 'operation' | 'input'>): number {
  const row = { ...parcel, at: new Date().toISOString() };
  return db.insert(outbox).values(row).returning({ seq: outbox.seq }).get().seq;
}

/** Oldest first, the refused ones too. */
export const parcelsFor = (db: Db, server: string): Parcel[] =>
  db.select().from(outbox).where(eq(outbox.server, server)).orderBy(outbox.seq).all();

export function removeParcel(db: Db, seq: number): void {
  db.delete(outbox).where(eq(outbox.seq, seq)).run();
}

export function setAside(db: Db, seq: number, refusal: string): void {
  db.update(outbox).set({ refusal }).where(eq(outbox.seq, seq)).run();
}

const refusedBy = (server: string) => and(eq(outbox.server, server), isNotNull(outbox.refusal));

export function retryRefused(db: Db, server: string): void {
  db.update(outbox).set({ refusal: null }).where(refusedBy(server)).run();
}

export function discardRefused(db: Db, server: string): void {
  db.delete(outbox).where(refusedBy(server)).run();
}

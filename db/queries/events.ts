import { gt, max } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { events } from '@/db/schema/activity';

export type EventRow = typeof events.$inferSelect;

export function emitEvent(db: Db, event: Omit<EventRow, 'seq' | 'at'>): void {
  const statement = 'insert into events (at, kind, subject, task) values (?, ?, ?, ?)';
  db.$client.prepare(statement).run(new Date().toISOString(), event.kind, event.subject, event.task);
}

export function eventsAfter(db: Db, seq: number, limit: number): EventRow[] {
  return db.select().from(events).where(gt(events.seq, seq)).orderBy(events.seq).limit(limit).all();
}

export function lastEventSeq(db: Db): number {
  const row = db
    .select({ seq: max(events.seq) })
    .from(events)
    .get();
  return row?.seq ?? 0;
}

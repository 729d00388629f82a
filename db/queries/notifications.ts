import { and, desc, eq, gt, lt, ne, notInArray } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { channels, deliveries, notifiedStates } from '@/db/schema/notifications';

export type ChannelRow = typeof channels.$inferSelect;
export type DeliveryRow = typeof deliveries.$inferSelect;

/** Oldest first. */
export const allChannels = (db: Db): ChannelRow[] => db.select().from(channels).orderBy(channels.createdAt).all();

export function putChannel(db: Db, row: ChannelRow): void {
  db.insert(channels).values(row).onConflictDoUpdate({ target: channels.name, set: row }).run();
}

/** With its deliveries. */
export function dropChannel(db: Db, name: string): void {
  db.delete(channels).where(eq(channels.name, name)).run();
}

export const addDelivery = (db: Db, row: Omit<DeliveryRow, 'seq'>): DeliveryRow =>
  db.insert(deliveries).values(row).returning().get();

export const findDelivery = (db: Db, id: string): DeliveryRow | undefined =>
  db.select().from(deliveries).where(eq(deliveries.id, id)).get();

export function updateDelivery(db: Db, id: string, set: Partial<Pick<DeliveryRow, 'state' | 'attempts'>>): void {
  db.update(deliveries).set(set).where(eq(deliveries.id, id)).run();
}

/** Whether it is a verdict, and its channel has a later one of the same task. */
export function isSuperseded(db: Db, { channel, topic, task, seq }: DeliveryRow): boolean {
  if (topic !== 'verdict.changed' || task === null) return false;
  const alike = and(eq(deliveries.channel, channel), eq(deliveries.topic, topic), eq(deliveries.task, task));
  return (
    db
      .select({ seq: deliveries.seq })
      .from(deliveries)
      .where(and(alike, gt(deliveries.seq, seq)))
      .get() !== undefined
  );
}

interface DeliveryFilter {
  channel?: string | undefined;
  state?: DeliveryRow['state'] | undefined;
  before?: number | undefined;
}

/** Newest first. */
export function latestDeliveries(db: Db, { channel, state, before }: DeliveryFilter, limit: number): DeliveryRow[] {
  const filter = and(
    channel ? eq(deliveries.channel, channel) : undefined,
    state ? eq(deliveries.state, state) : undefined,
    before ? lt(deliveries.seq, before) : undefined,
  );
  return db.select().from(deliveries).where(filter).orderBy(desc(deliveries.seq)).limit(limit).all();
}

/** Keeps a channel's latest deliveries, and those that wait. */
export function trimDeliveries(db: Db, channel: string, kept: number): void {
  const own = eq(deliveries.channel, channel);
  const latest = db
    .select({ seq: deliveries.seq })
    .from(deliveries)
    .where(own)
    .orderBy(desc(deliveries.seq))
    .limit(kept);
  db.delete(deliveries)
    .where(and(own, ne(deliveries.state, 'waiting'), notInArray(deliveries.seq, latest)))
    .run();
}

export const lastNotified = (db: Db, subject: string): string | undefined =>
  db.select().from(notifiedStates).where(eq(notifiedStates.subject, subject)).get()?.state;

export function markNotified(db: Db, subject: string, state: string): void {
  db.insert(notifiedStates)
    .values({ subject, state })
    .onConflictDoUpdate({ target: notifiedStates.subject, set: { state } })
    .run();
}

export function clearNotified(db: Db): void {
  db.delete(notifiedStates).run();
}

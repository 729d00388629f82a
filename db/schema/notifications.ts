import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Attempt, Topic } from '@/lib/engine/notifications/notification';

/** Where notifications go. The URL and the secret are kept as they are, because sending needs them. */
export const channels = sqliteTable('channels', {
  name: text().primaryKey(),
  kind: text({ enum: ['webhook', 'slack'] }).notNull(),
  url: text().notNull(),
  secret: text(),
  topics: text({ mode: 'json' }).$type<Topic[]>().notNull(),
  paused: integer({ mode: 'boolean' }).notNull().default(false),
  createdAt: text('created_at').notNull(),
  createdBy: text('created_by').notNull(),
});

/** One message for one channel, with every try at it. */
export const deliveries = sqliteTable(
  'deliveries',
  {
    seq: integer().primaryKey({ autoIncrement: true }),
    id: text().notNull().unique(),
    channel: text()
      .notNull()
      .references(() => channels.name, { onDelete: 'cascade' }),
    topic: text().$type<Topic | 'test'>().notNull(),
    task: text(),
    summary: text().notNull(),
    body: text().notNull(),
    at: text().notNull(),
    state: text({ enum: ['waiting', 'delivered', 'failed', 'superseded'] }).notNull(),
    attempts: text({ mode: 'json' }).$type<Attempt[]>().notNull(),
  },
  (table) => [index('deliveries_channel').on(table.channel, table.seq)],
);

/** The last notified state of each verdict and consultation, so that each change is sent once. */
export const notifiedStates = sqliteTable('told', {
  subject: text().primaryKey(),
  state: text().notNull(),
});

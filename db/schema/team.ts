import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** On a client: records that the team server has not taken yet, in the order in which they were made. */
export const outbox = sqliteTable(
  'outbox',
  {
    seq: integer().primaryKey({ autoIncrement: true }),
    server: text().notNull(),
    at: text().notNull(),
    /** What it is part of, such as one run. Parts go in order. */
    subject: text().notNull(),
    operation: text().notNull(),
    input: text({ mode: 'json' }).$type<unknown>().notNull(),
    /** Why the server would not take it. It is then set aside. */
    refusal: text(),
  },
  (table) => [index('outbox_server').on(table.server, table.seq)],
);

/** On a client: the server's last answer to each read, for when it cannot be reached. */
export const cachedAnswers = sqliteTable('copies', {
  key: text().primaryKey(),
  at: text().notNull(),
  answer: text({ mode: 'json' }).$type<unknown>().notNull(),
});

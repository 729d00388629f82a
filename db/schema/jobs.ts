import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** Background work that is still to do. A server leases a row while it works, and deletes it when done. */
export const jobs = sqliteTable(
  'jobs',
  {
    id: integer().primaryKey({ autoIncrement: true }),
    kind: text().notNull(),
    /** Names the piece of work, so that asking twice makes one job. */
    key: text().notNull().unique(),
    /** Jobs of one lane run one at a time. */
    lane: text().notNull(),
    payload: text({ mode: 'json' }).notNull(),
    /** Null once it has been given up. */
    runAt: text('run_at'),
    lease: text(),
    leasedUntil: text('leased_until'),
    /** Starts in a row that ended in a crash or a bug. */
    faults: integer().notNull().default(0),
    error: text(),
  },
  (table) => [index('jobs_due').on(table.runAt)],
);

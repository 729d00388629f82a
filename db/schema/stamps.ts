import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';

// Triggers keep both tables, whichever process writes. A migration that rebuilds a table must make its triggers again.

/** A new random number whenever records change that cached values read. See `recordsStamp`. */
export const stamps = sqliteTable('stamps', { subject: text().primaryKey(), stamp: integer().notNull() });

/** Each task that has a run, so that a list of tasks need not read the runs. */
export const ranTasks = sqliteTable(
  'ran_tasks',
  {
    task: text().primaryKey(),
    lastRun: integer('last_run').notNull(),
    frozen: text({ enum: ['done', 'merged'] }),
  },
  (table) => [
    index('ran_tasks_last').on(table.lastRun),
    index('ran_tasks_frozen').on(table.frozen, table.lastRun, table.task),
  ],
);

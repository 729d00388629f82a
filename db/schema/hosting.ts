import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** Logs that retention removed, so that a run's page can say when and why. */
export const removedLogs = sqliteTable('removed_logs', {
  /** Its path under `<state>/logs`. */
  file: text().primaryKey(),
  at: text().notNull(),
  keptDays: integer('kept_days').notNull(),
});

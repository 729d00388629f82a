import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';

// Triggers keep both tables, whichever process writes. A migration that rebuilds a table must make its triggers again.

/** A new random number whenever records change that cached values read. See `recordsStamp`. */
export const stamps = sqliteTable('stamps', { subject: text().primaryKey(), stamp: integer().notNull() });

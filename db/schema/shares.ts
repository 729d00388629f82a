import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import { userReference } from './accounts';

/** Links that open one task's bundle. Only a hash of each secret is kept. */
export const shares = sqliteTable('shares', {
  id: text().primaryKey(),
  task: text().notNull(),
  note: text(),
  /** Its maker chose to show the last lines of failed checks. */
  output: integer({ mode: 'boolean' }).notNull().default(false),
  /** The same for the diff. */
  diff: integer({ mode: 'boolean' }).notNull().default(false),
  hash: text().notNull().unique(),
  ownerId: userReference('owner_id'),
  createdAt: text('created_at').notNull(),
  expiresAt: text('expires_at').notNull(),
  revokedAt: text('revoked_at'),
});

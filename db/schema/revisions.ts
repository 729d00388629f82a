import { integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Bundle } from '@/lib/engine/bundles/schema';

/** Published bundles. Append-only. */
export const revisions = sqliteTable(
  'revisions',
  {
    task: text().notNull(),
    number: integer().notNull(),
    at: text().notNull(),
    actor: text().notNull(),
    state: text().$type<Bundle['verdict']['state']>().notNull(),
    headline: text().notNull(),
    bundle: text({ mode: 'json' }).$type<Bundle>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.task, table.number] })],
);

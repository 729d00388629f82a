import { primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { SessionCost } from '@/lib/engine/cost/task-cost';

/** A later count of a session replaces the earlier, so nothing adds up twice. */
export const costs = sqliteTable(
  'costs',
  {
    task: text().notNull(),
    session: text().notNull(),
    actor: text().notNull(),
    cost: text({ mode: 'json' }).$type<SessionCost>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.task, table.session] })],
);

import { primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { MountReport } from '@/lib/engine/mounts/report';

export const mountReports = sqliteTable(
  'mount_reports',
  {
    task: text().notNull(),
    machine: text().notNull(),
    report: text({ mode: 'json' }).$type<MountReport>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.task, table.machine] })],
);

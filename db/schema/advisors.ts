import { index, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { AdvisorRun } from '@/lib/engine/advisors/run';

/** A run as it last stood. Its brief and raw outputs are files, on the machine that ran it. */
export const advisorRuns = sqliteTable(
  'advisor_runs',
  {
    id: text().primaryKey(),
    started: text().notNull(),
    consultation: text(),
    run: text({ mode: 'json' }).$type<AdvisorRun>().notNull(),
  },
  (table) => [
    index('advisor_runs_started').on(table.started),
    index('advisor_runs_consultation').on(table.consultation),
  ],
);

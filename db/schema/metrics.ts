import { index, integer, real, sqliteTable, text, uniqueIndex } from 'drizzle-orm/sqlite-core';

/** The `workspace` store of metrics. Append-only; triggers see to it. A row without a value is a gap. */
export const samples = sqliteTable(
  'samples',
  {
    seq: integer().primaryKey({ autoIncrement: true }),
    /** `<gate>.<metric>` */
    key: text('series_key').notNull(),
    at: text().notNull(),
    task: text().notNull(),
    level: text().notNull(),
    gate: text().notNull(),
    metric: text().notNull(),
    repo: text(),
    value: real(),
    unit: text().notNull(),
    better: text({ enum: ['lower', 'higher'] }),
    run: text(),
    check: text('check_key'),
    gate_status: text(),
    machine: text(),
    reason: text(),
  },
  (table) => [
    uniqueIndex('samples_run').on(table.run, table.check, table.metric),
    index('samples_by_time').on(table.key, table.repo, table.at, table.seq, table.value),
    index('samples_by_value').on(table.key, table.repo, table.value, table.at),
  ],
);

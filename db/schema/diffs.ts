import { blob, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** The files that a task changed in one checkout, as compressed JSON under its digest. */
export const diffs = sqliteTable(
  'diffs',
  { task: text().notNull(), id: text().notNull(), at: text().notNull(), content: blob({ mode: 'buffer' }).notNull() },
  (table) => [primaryKey({ columns: [table.task, table.id] })],
);

/** The masked lines of one changed file, in the same form. This is the only source that the records hold whole. */
export const patches = sqliteTable(
  'patches',
  { task: text().notNull(), id: text().notNull(), at: text().notNull(), content: blob({ mode: 'buffer' }).notNull() },
  (table) => [primaryKey({ columns: [table.task, table.id] })],
);

/** The diffs of a task as a person last marked them seen. */
export const lastLooks = sqliteTable(
  'last_looks',
  {
    task: text().notNull(),
    person: text().notNull(),
    at: text().notNull(),
    diffs: text({ mode: 'json' }).$type<string[]>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.task, table.person] })],
);

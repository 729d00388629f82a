import { primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** What `import state` has brought in, so that nothing comes twice. */
export const imports = sqliteTable(
  'imports',
  {
    /** A digest of the record as the Python deck wrote it. */
    key: text().notNull(),
    /** The team server that took it; empty for this database. */
    server: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.server, table.key] })],
);

import { primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import { actorAndTime } from './board';

/** What leads chose for a task or a session. Its file has that too, but anybody on the machine can edit or lose a file. */
export const leadChoices = sqliteTable(
  'lead_choices',
  { task: text().notNull(), id: text().notNull(), value: text().notNull(), reason: text(), ...actorAndTime },
  (table) => [primaryKey({ columns: [table.task, table.id] })],
);

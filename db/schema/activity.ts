import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** Who did what. Append-only. */
export const audit = sqliteTable(
  'audit',
  {
    seq: integer().primaryKey({ autoIncrement: true }),
    at: text().notNull(),
    /** Joins an intent to its outcome. */
    call: text().notNull(),
    operation: text().notNull(),
    phase: text({ enum: ['intent', 'done', 'failed'] }).notNull(),
    actor: text().notNull(),
    role: text().notNull(),
    /** The name of the token that the actor used. */
    token: text(),
    onBehalfOf: text('on_behalf_of'),
    task: text(),
    subject: text().notNull(),
    detail: text({ mode: 'json' }).$type<Record<string, unknown>>().notNull(),
  },
  (table) => [
    index('audit_subject').on(table.subject),
    index('audit_task').on(table.task),
    index('audit_call').on(table.call),
    index('audit_facets').on(table.operation, table.actor, table.onBehalfOf),
  ],
);

/** What changed, for pages that are open. The CLI and the server are separate processes, so the server polls this. */
export const events = sqliteTable('events', {
  seq: integer().primaryKey({ autoIncrement: true }),
  at: text().notNull(),
  kind: text().notNull(),
  subject: text().notNull(),
  task: text(),
});

import { primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';

export const actorAndTime = { actor: text().notNull(), at: text().notNull() };

/** The repositories of a task whose source names none, or only by a guess. */
export const taskRepos = sqliteTable('task_repos', {
  task: text().primaryKey(),
  repos: text({ mode: 'json' }).$type<string[]>().notNull(),
  ...actorAndTime,
});

export const acceptances = sqliteTable(
  'acceptances',
  { task: text().notNull(), criterion: text().notNull(), ...actorAndTime },
  (table) => [primaryKey({ columns: [table.task, table.criterion] })],
);

/** Reached repositories that a person has found to need no change. */
export const unchangedRepos = sqliteTable(
  'unchanged_repos',
  { task: text().notNull(), repo: text().notNull(), reason: text().notNull(), ...actorAndTime },
  (table) => [primaryKey({ columns: [table.task, table.repo] })],
);

/** Every id that `board new` has handed out, so that none is handed out twice. */
export const issuedIds = sqliteTable('issued_ids', { task: text().primaryKey() });

/** What a task waits for, where its source cannot be told. */
export const taskWaits = sqliteTable(
  'task_waits',
  { task: text().notNull(), waitsFor: text('waits_for').notNull() },
  (table) => [primaryKey({ columns: [table.task, table.waitsFor] })],
);

/** Which of a person's sessions claimed a task. A board knows only the person. */
export const claims = sqliteTable('claims', { task: text().primaryKey(), session: text().notNull(), ...actorAndTime });

/** The criteria and repositories that a task was seen to have while in flight, so that none leaves it unnoticed. */
export const taskTerms = sqliteTable(
  'task_terms',
  { task: text().notNull(), kind: text({ enum: ['criterion', 'repo'] }).notNull(), text: text().notNull() },
  (table) => [primaryKey({ columns: [table.task, table.kind, table.text] })],
);

import { integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Bundle } from '@/lib/engine/bundles/schema';

const signed = { actor: text().notNull(), at: text().notNull() };

/** The repositories of a task whose source names none, or only by a guess. */
export const taskRepos = sqliteTable('task_repos', {
  task: text().primaryKey(),
  repos: text({ mode: 'json' }).$type<string[]>().notNull(),
  ...signed,
});

export const acceptances = sqliteTable(
  'acceptances',
  { task: text().notNull(), criterion: text().notNull(), ...signed },
  (table) => [primaryKey({ columns: [table.task, table.criterion] })],
);

/** Reached repositories that a person has found to need no change. */
export const unchangedRepos = sqliteTable(
  'unchanged_repos',
  { task: text().notNull(), repo: text().notNull(), reason: text().notNull(), ...signed },
  (table) => [primaryKey({ columns: [table.task, table.repo] })],
);

/** A finished task's bundle, as it was then. */
export const frozenBundles = sqliteTable('frozen_bundles', {
  task: text().primaryKey(),
  cause: text({ enum: ['done', 'merged'] }).notNull(),
  /** False while the task is open again. The bundle is kept, because a board in git may only be on another branch. */
  active: integer({ mode: 'boolean' }).notNull(),
  bundle: text({ mode: 'json' }).$type<Bundle>().notNull(),
});

/** Every id that `board new` has handed out, so that none is handed out twice. */
export const issuedIds = sqliteTable('issued_ids', { task: text().primaryKey() });

/** What a task waits for, where its source cannot be told. */
export const taskWaits = sqliteTable(
  'task_waits',
  { task: text().notNull(), waitsFor: text('waits_for').notNull() },
  (table) => [primaryKey({ columns: [table.task, table.waitsFor] })],
);

/** Which of a person's sessions claimed a task. A board knows only the person. */
export const claims = sqliteTable('claims', { task: text().primaryKey(), session: text().notNull(), ...signed });

/** The criteria and repositories that a task was seen to have while in flight, so that none leaves it unnoticed. */
export const taskTerms = sqliteTable(
  'task_terms',
  { task: text().notNull(), kind: text({ enum: ['criterion', 'repo'] }).notNull(), text: text().notNull() },
  (table) => [primaryKey({ columns: [table.task, table.kind, table.text] })],
);

/** What leads chose for a task or a session. Its file has that too, but anybody on the machine can edit or lose a file. */
export const leadChoices = sqliteTable(
  'lead_choices',
  { task: text().notNull(), id: text().notNull(), value: text().notNull(), reason: text(), ...signed },
  (table) => [primaryKey({ columns: [table.task, table.id] })],
);

import { sql } from 'drizzle-orm';
import { blob, index, integer, primaryKey, sqliteTable, text, uniqueIndex } from 'drizzle-orm/sqlite-core';
import type { Result, RunEnd, RunStart, Snapshot } from '@/lib/engine/runs/records';

/** The start of each run. Runs, results, ends and snapshots are append-only; triggers see to it. */
export const runs = sqliteTable(
  'runs',
  {
    seq: integer().primaryKey({ autoIncrement: true }),
    id: text().notNull().unique(),
    task: text().notNull(),
    actor: text().notNull(),
    origin: text({ enum: ['local', 'ci'] }).notNull(),
    start: text({ mode: 'json' }).$type<RunStart>().notNull(),
  },
  (table) => [index('runs_task').on(table.task, table.seq)],
);

const ofRun = () =>
  text()
    .notNull()
    .references(() => runs.id);

export const results = sqliteTable(
  'results',
  {
    seq: integer().primaryKey({ autoIncrement: true }),
    run: ofRun(),
    check: text('check_key').notNull(),
    repo: text(),
    result: text({ mode: 'json' }).$type<Result>().notNull(),
  },
  (table) => [
    uniqueIndex('results_run_check').on(table.run, table.check),
    index('results_repo').on(table.repo, table.run),
  ],
);

export const runEnds = sqliteTable('run_ends', {
  run: ofRun().primaryKey(),
  outcome: text().$type<RunEnd['outcome']>().notNull(),
  finished: text().notNull(),
});

export const snapshots = sqliteTable('snapshots', {
  id: text().primaryKey(),
  units: text({ mode: 'json' }).$type<Snapshot>().notNull(),
});

/** The tests and the coverage that a check reported, as compressed JSON under its digest. */
export const testReports = sqliteTable('test_reports', {
  id: text().primaryKey(),
  /** When it last came with a result. */
  at: text().notNull(),
  content: blob({ mode: 'buffer' }).notNull(),
});

/** Each failure of a test. With a run in which it passed on the same inputs, it shows that the test is flaky. */
export const testFailures = sqliteTable(
  'test_failures',
  {
    seq: integer().primaryKey(),
    check: text('check_key').notNull(),
    /** A digest of the check and its inputs. */
    inputs: text().notNull(),
    gate: text().notNull(),
    repo: text(),
    name: text().notNull(),
    file: text(),
    failedRun: text('failed_run').notNull(),
    /** Only a pass from CI clears CI's failure, and only one on the stage clears a failure there. */
    inCi: integer('in_ci', { mode: 'boolean' }).notNull(),
    onStage: integer('on_stage', { mode: 'boolean' }).notNull(),
    passedRun: text('passed_run'),
    passedAt: text('passed_at'),
  },
  (table) => [
    index('test_failures_open').on(table.inputs).where(sql`passed_run is null`),
    index('test_failures_flaky')
      .on(table.check, table.name, table.file, table.passedAt)
      .where(sql`passed_run is not null`),
  ],
);

/** Each entry of each snapshot, so that results are found by their content. A trigger fills it. */
export const snapshotContents = sqliteTable(
  'snapshot_contents',
  { name: text().notNull(), content: text().notNull(), snapshot: text().notNull() },
  (table) => [primaryKey({ columns: [table.name, table.content, table.snapshot] })],
);

/** The newest pass or failure of each kind on each snapshot. A trigger fills it from the view `result_kinds`. */
export const latestResults = sqliteTable(
  'latest_results',
  {
    check: text('check_key').notNull(),
    definition: text().notNull(),
    snapshot: text().notNull(),
    /** A JSON list of the status, the origin, and all else but content by which two results may count differently. */
    kind: text().notNull(),
    seq: integer().notNull(),
    run: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.check, table.definition, table.snapshot, table.kind] })],
);

/** Overwritten while a run lasts. No part of the evidence. */
export const heartbeats = sqliteTable('heartbeats', {
  run: ofRun().primaryKey(),
  at: text().notNull(),
  running: text({ mode: 'json' }).$type<string[]>().notNull(),
});

/** Each task that has a run, so that a list of tasks need not read the runs. */
export const ranTasks = sqliteTable(
  'ran_tasks',
  {
    task: text().primaryKey(),
    lastRun: integer('last_run').notNull(),
    frozen: text({ enum: ['done', 'merged'] }),
  },
  (table) => [
    index('ran_tasks_last').on(table.lastRun),
    index('ran_tasks_frozen').on(table.frozen, table.lastRun, table.task),
  ],
);

import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from 'drizzle-orm/sqlite-core';
import type { SeenBase } from '@/lib/engine/change/combine-reports';
import type { Report, WorkspaceReport } from '@/lib/engine/change/report';
import type { Edit, Result, RunEnd, RunStart, Snapshot } from '@/lib/engine/runs/records';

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

/** Overwritten while a run lasts. No part of the evidence. */
export const heartbeats = sqliteTable('heartbeats', {
  run: ofRun().primaryKey(),
  at: text().notNull(),
  running: text({ mode: 'json' }).$type<string[]>().notNull(),
});

/** The checkout report that stands for each task and repository. */
export const reports = sqliteTable(
  'reports',
  {
    task: text().notNull(),
    repo: text().notNull(),
    at: text().notNull(),
    report: text({ mode: 'json' }).$type<Report>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.task, table.repo] }), index('reports_repo').on(table.repo, table.at)],
);

/** What stands for each task beside its checkout reports. */
export const workspaceReports = sqliteTable('workspace_reports', {
  task: text().primaryKey(),
  report: text({ mode: 'json' }).$type<WorkspaceReport>().notNull(),
});

/** The newest commit that any clone has reported for a branch that changes merge into. */
export const bases = sqliteTable(
  'bases',
  { repo: text().notNull(), branch: text().notNull(), base: text({ mode: 'json' }).$type<SeenBase>().notNull() },
  (table) => [primaryKey({ columns: [table.repo, table.branch] })],
);

export const waivers = sqliteTable(
  'waivers',
  {
    id: integer().primaryKey({ autoIncrement: true }),
    task: text().notNull(),
    blocker: text().notNull(),
    inputs: text().notNull(),
    reason: text().notNull(),
    actor: text().notNull(),
    at: text().notNull(),
    withdrawnAt: text('withdrawn_at'),
    /** When the task's difference or the gate changed. It does not come back if they change back. */
    endedAt: text('ended_at'),
    edits: text({ mode: 'json' }).$type<Edit[]>(),
  },
  (table) => [index('waivers_task').on(table.task)],
);

/** Each version of its work that a task was seen to have. A report forgets a branch that was renamed. */
export const seenWork = sqliteTable(
  'seen_work',
  {
    seq: integer().primaryKey({ autoIncrement: true }),
    task: text().notNull(),
    repo: text().notNull(),
    /** Empty on a base branch, or a detached head. */
    branch: text().notNull(),
    /** The newest commit's time and subject, which a rebase keeps. */
    latest: text().notNull(),
    difference: text().notNull(),
  },
  (table) => [
    uniqueIndex('seen_work_once').on(table.task, table.repo, table.branch, table.latest),
    index('seen_work_latest').on(table.repo, table.latest),
  ],
);

import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from 'drizzle-orm/sqlite-core';
import type { Bundle } from '@/lib/engine/bundles/schema';
import type { SeenBase } from '@/lib/engine/change/combine-reports';
import type { Report, WorkspaceReport } from '@/lib/engine/change/report';
import type { Edit } from '@/lib/engine/runs/records';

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

/** A person's word that a task may change a check. */
export const acknowledgements = sqliteTable(
  'acknowledgements',
  {
    id: integer().primaryKey({ autoIncrement: true }),
    task: text().notNull(),
    change: text().notNull(),
    actor: text().notNull(),
    at: text().notNull(),
    /** When it was withdrawn, or its lines changed. It does not come back if they change back. */
    endedAt: text('ended_at'),
  },
  (table) => [index('acknowledgements_task').on(table.task)],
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

/** A finished task's bundle, as it was then. */
export const frozenBundles = sqliteTable('frozen_bundles', {
  task: text().primaryKey(),
  cause: text({ enum: ['done', 'merged'] }).notNull(),
  /** False while the task is open again. The bundle is kept, because a board in git may only be on another branch. */
  active: integer({ mode: 'boolean' }).notNull(),
  bundle: text({ mode: 'json' }).$type<Bundle>().notNull(),
});

/** Published bundles. Append-only. */
export const revisions = sqliteTable(
  'revisions',
  {
    task: text().notNull(),
    number: integer().notNull(),
    at: text().notNull(),
    actor: text().notNull(),
    state: text().$type<Bundle['verdict']['state']>().notNull(),
    headline: text().notNull(),
    bundle: text({ mode: 'json' }).$type<Bundle>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.task, table.number] })],
);

/** The key in a badge's public address. It opens one word about one task. */
export const badgeLinks = sqliteTable('badge_links', {
  task: text().primaryKey(),
  key: text().notNull().unique(),
});

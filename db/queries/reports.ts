import type { Db } from '@/db/open';
import { seenWork } from '@/db/schema/evidence';
import type { TakenBranch } from '@/lib/engine/change/checkout-branches';
import { isNewerBase, type SeenBase, seenBase } from '@/lib/engine/change/combine-reports';
import { type Change, type Report, reportSchema, type WorkspaceReport } from '@/lib/engine/change/report';
import { type TaskWork, type Work, workOf } from '@/lib/engine/change/same-work';

const column = (db: Db, statement: string, ...values: string[]): string[] =>
  db.$client
    .prepare<string[], string>(statement)
    .pluck()
    .all(...values);

/** Parsed, so that one from an earlier release gains the newer keys. */
export function reportsOfTask(db: Db, task: string): Map<string, Report> {
  const reports = column(db, 'select report from reports where task = ?', task).map((text) =>
    reportSchema.parse(JSON.parse(text)),
  );
  return new Map(reports.map((report) => [report.repo, report]));
}

export function changeOfTask(db: Db, task: string): Change {
  const [workspace] = column(db, 'select report from workspace_reports where task = ?', task);
  return { reports: reportsOfTask(db, task), workspace: workspace === undefined ? undefined : JSON.parse(workspace) };
}

export function putReport(db: Db, task: string, report: Report): void {
  const statement = `insert into reports (task, repo, at, report) values (?, ?, ?, ?)
    on conflict do update set at = excluded.at, report = excluded.report`;
  db.$client.prepare(statement).run(task, report.repo, report.at, JSON.stringify(report));
  const work = workOf(report);
  if (work)
    db.insert(seenWork)
      .values({ task, ...work })
      .onConflictDoNothing()
      .run();
}

/** Every version of its work that a task was seen to have. */
export function workOfTask(db: Db, task: string): TaskWork['work'] {
  const statement = `select repo, branch, latest, difference,
      (select json_group_array(task) from seen_work as before
        where before.repo = own.repo and before.latest = own.latest and before.seq < own.seq) as earlier
    from seen_work as own where task = ?`;
  const rows = db.$client.prepare<[string], Work & { earlier: string }>(statement).all(task);
  return rows.map((row) => ({ ...row, earlier: JSON.parse(row.earlier) }));
}

export function putWorkspaceReport(db: Db, task: string, report: WorkspaceReport): void {
  const statement = 'insert into workspace_reports values (?, ?) on conflict do update set report = excluded.report';
  db.$client.prepare(statement).run(task, JSON.stringify(report));
}

/** The newest bases of the repositories that a task has reports of. */
export function basesOfTask(db: Db, task: string): SeenBase[] {
  const statement = 'select base from bases where repo in (select repo from reports where task = ?)';
  return column(db, statement, task).map((text) => JSON.parse(text));
}

/** Keeps a report's base if it is on a remote, and newer than the one that is known. */
export function noteBase(db: Db, report: Report): void {
  const base = seenBase(report);
  if (!base?.remote_branch) return;
  const [known] = column(db, 'select base from bases where repo = ? and branch = ?', base.repo, base.remote_branch);
  if (known !== undefined && !isNewerBase(base, JSON.parse(known))) return;
  const statement = 'insert into bases values (?, ?, ?) on conflict do update set base = excluded.base';
  db.$client.prepare(statement).run(base.repo, base.remote_branch, JSON.stringify(base));
}

/** The branches on which other unfinished tasks have started their gates. */
export function takenBranches(db: Db, task: string): TakenBranch[] {
  const statement = `select repo, report ->> 'branch' as branch, task from reports
    where task in (select task from ran_tasks where frozen is null) and task <> ?
      and report ->> 'claimed' and report ->> 'branch' is not null and report ->> 'landed' is null`;
  return db.$client.prepare<[string], TakenBranch>(statement).all(task);
}

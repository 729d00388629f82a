import * as z from 'zod';
import { type Db, inTransaction } from '@/db/open';
import { emitEvent } from '@/db/queries/activity';
import {
  changeOfTask,
  noteBase,
  putReport,
  putWorkspaceReport,
  updateWaivers,
  waiversOfTask,
} from '@/db/queries/bundles';
import { verdictOf } from '@/lib/engine/bundles/build';
import { gatherFacts } from '@/lib/engine/bundles/facts';
import { combineReports } from '@/lib/engine/change/combine-reports';
import { type Change, type Report, sentReportsSchema, type WorkspaceReport } from '@/lib/engine/change/report';
import type { Knowledge } from '@/lib/engine/knowledge';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { recordsOfTask } from '@/lib/operations/shared/task-records';
import { collectProblem } from '@/lib/system/problems';
import { keepEarlierReports, syncBranchTaskFreeze } from './freeze';

const input = sentReportsSchema.extend({ task: taskInput });

export const toReportsInput = (
  task: string,
  { reports, workspace }: { reports: readonly Report[]; workspace?: WorkspaceReport | undefined },
): z.output<typeof input> => ({
  ...{ task, workspace },
  sightings: reports.map((report) => ({ report })),
});

export const withSentReports = (stored: Change, { sightings, workspace }: z.output<typeof sentReportsSchema>): Change =>
  combineReports(stored, { reports: sightings.map(({ report }) => report), workspace });

export const recordReports = defineOperation({
  name: 'reports.record',
  summary: "Take in what a machine sees in a task's checkouts",
  roles: MAY.sendEvidence,
  action: "report on a task's checkouts",
  runs: 'records',
  upload: true,
  input,
  output: z.object({ changed: z.boolean() }),
  api: {
    route: 'POST /bundles/{task}/reports',
    about: 'A look at the checkouts as they are now. For one that has waited in a file, use `POST /evidence`.',
    body: ['sightings', 'workspace'],
  },
  outboxLabel: ({ task }) => `the checkout report of ${task} from ${new Date().toISOString()}`,
  async run(context, { task, ...sent }) {
    const [db, { knowledge }] = [await context.records(), context];
    return inTransaction(db, () => {
      const stored = changeOfTask(db, task);
      const now = withSentReports(stored, sent);
      const fresh = [...now.reports.values()].filter((report) => report !== stored.reports.get(report.repo));
      for (const report of fresh) putReport(db, task, report);
      for (const { report } of sent.sightings) noteBase(db, report);
      if (now.workspace && now.workspace !== stored.workspace) putWorkspaceReport(db, task, now.workspace);
      const changed =
        fresh.some((report) => comparable(report) !== comparable(stored.reports.get(report.repo))) ||
        comparable(now.workspace) !== comparable(stored.workspace);
      if (changed) keepEarlierReports(db, task, stored);
      // A broken file must not cost the report. The next report tries again.
      collectProblem([], () => {
        if (changed) syncBranchTaskFreeze(db, knowledge, task, stored, now);
        endWaivers(db, knowledge, task);
      });
      // A page that refreshes its reports on every event would otherwise never come to rest.
      if (changed) emitEvent(db, { kind: 'reports.changed', subject: task, task });
      return { changed };
    });
  },
});

const comparable = (report: Report | WorkspaceReport | undefined): string =>
  JSON.stringify(report && { ...report, at: null }, (_, value: unknown) =>
    value instanceof Object && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => a.localeCompare(b)))
      : value,
  );

function endWaivers(db: Db, knowledge: Knowledge, task: string): void {
  if (waiversOfTask(db, task).every(({ edits }) => edits)) return;
  updateWaivers(db, verdictOf(gatherFacts(knowledge, recordsOfTask(db, knowledge, task))).waiverUpdates);
}

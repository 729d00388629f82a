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
import { endAcknowledgement } from '@/db/queries/diffs';
import { verdictOf } from '@/lib/engine/bundles/build';
import { gatherFacts } from '@/lib/engine/bundles/facts';
import type { reportsOfChange } from '@/lib/engine/bundles/read-change';
import type { TaskRecords } from '@/lib/engine/bundles/records';
import { listedId } from '@/lib/engine/bundles/review';
import { combineReports } from '@/lib/engine/change/combine-reports';
import { type Change, type Report, sentReportsSchema, type WorkspaceReport } from '@/lib/engine/change/report';
import type { Knowledge } from '@/lib/engine/knowledge';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { recordsOfTask } from '@/lib/operations/shared/task-records';
import { collectProblem } from '@/lib/system/problems';
import { keepEarlierReports, syncBranchTaskFreeze } from './freeze';
import { holdsSource, sendDiffs, withoutUnwantedLines } from './record-diffs';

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

/** The diffs go first, so that no page names one that is not there yet. */
export async function sendReports(
  context: Context,
  records: TaskRecords,
  sent: Awaited<ReturnType<typeof reportsOfChange>>,
): Promise<void> {
  await sendDiffs(context, records, sent.diffs);
  await call(recordReports, context, toReportsInput(records.task, sent));
}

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
      // A machine whose collection is behind may send lines that the team no longer wants on its server.
      const sightings = sent.sightings.map(({ report }) => ({
        report: withoutUnwantedLines(report, (units) => holdsSource(knowledge, units)),
      }));
      const now = withSentReports(stored, { ...sent, sightings });
      const fresh = [...now.reports.values()].filter((report) => report !== stored.reports.get(report.repo));
      for (const report of fresh) putReport(db, task, report);
      for (const { report } of sent.sightings) noteBase(db, report);
      if (now.workspace && now.workspace !== stored.workspace) putWorkspaceReport(db, task, now.workspace);
      const changed =
        fresh.some((report) => comparable(report) !== comparable(stored.reports.get(report.repo))) ||
        comparable(now.workspace) !== comparable(stored.workspace);
      if (changed) keepEarlierReports(db, task, stored);
      if (changed) endAcknowledgements(db, task, stored, now);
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

/** An acknowledgement ends for good once its lines are seen to be others. */
function endAcknowledgements(db: Db, task: string, before: Change, now: Change): void {
  const idsIn = ({ reports }: Change): string[] =>
    [...reports.values()].flatMap(({ scan }) => scan?.check_changes.map(listedId) ?? []);
  const current = new Set(idsIn(now));
  const isRead = (id: string): boolean => {
    const { scanned, scan_problem, landed } = now.reports.get(id.slice(0, id.lastIndexOf(':'))) ?? {};
    return scanned !== undefined && !scan_problem && !landed;
  };
  for (const id of idsIn(before)) if (!current.has(id) && isRead(id)) endAcknowledgement(db, task, id);
}

function endWaivers(db: Db, knowledge: Knowledge, task: string): void {
  if (waiversOfTask(db, task).every(({ edits }) => edits)) return;
  updateWaivers(db, verdictOf(gatherFacts(knowledge, recordsOfTask(db, knowledge, task))).waiverUpdates);
}

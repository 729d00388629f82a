import * as z from 'zod';
import { reportsOfTask } from '@/db/queries/bundles';
import { findRun } from '@/db/queries/runs';
import { sentReportsSchema } from '@/lib/engine/change/report';
import { isSameTask } from '@/lib/engine/change/task-names';
import { logFile } from '@/lib/engine/runs/logs/file';
import { resultSchema, runEndSchema, runStartSchema, snapshotSchema } from '@/lib/engine/runs/records';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { recordRun } from '@/lib/operations/runs/record';
import { recordTestReport, sentTestReportSchema } from '@/lib/operations/runs/test-reports';
import { DeckError, isDeckError } from '@/lib/system/errors';
import { isFile, writeText } from '@/lib/system/files';
import { maskOutput } from '@/lib/system/mask';
import { exportedDiffSchema, recordDiff, unitsOfDiff } from './record-diffs';
import { recordReports } from './record-reports';

/** A task's runs and checkout reports in one document, which can travel as a CI artifact. */
export const runExportSchema = z.object({
  task: taskInput,
  ...sentReportsSchema.shape,
  diffs: z.array(exportedDiffSchema).default([]),
  runs: z.array(
    z.object({
      start: runStartSchema,
      snapshots: z.array(snapshotSchema),
      results: z.array(resultSchema),
      end: runEndSchema.optional(),
      logs: z.array(z.object({ check: z.string(), text: z.string() })).default([]),
      test_reports: z.array(sentTestReportSchema).default([]),
    }),
  ),
});
export type RunExport = z.infer<typeof runExportSchema>;

export const importRuns = defineOperation({
  name: 'runs.record_evidence',
  summary: "Store a task's runs, logs, test reports and checkout reports from one document",
  roles: MAY.sendEvidence,
  action: 'send evidence',
  runs: 'records',
  upload: true,
  input: runExportSchema,
  output: z.object({
    task: z.string(),
    /** `added` counts the rows that were new. */
    runs: z.array(z.object({ id: z.string(), added: z.number() })),
    /** The repositories whose report was left out, because a later one is stored. */
    outdated: z.array(z.string()),
  }),
  api: {
    route: 'POST /evidence',
    about: 'The body is what `deck gate export` prints. Sending it again changes nothing.',
    body: ['task', 'sightings', 'workspace', 'diffs', 'runs'],
  },
  async run(context, { task, sightings, workspace, diffs, runs }) {
    const stray = runs.find(({ start }) => !isSameTask(start.task, task))?.start;
    if (stray) {
      const message = `The run ${stray.id} is of the task ${stray.task}, not of ${task}.`;
      throw new DeckError('invalid_input', message, 'Send what "deck gate export" prints, unchanged.');
    }
    // A document can arrive late, or twice, and must not turn the verdict back to older code.
    const stored = reportsOfTask(await context.records(), task);
    const outdated = sightings.filter(({ report }) => (stored.get(report.repo)?.at ?? '') > report.at);
    for (const each of diffs) await call(recordDiff, context, { task, repos: unitsOfDiff(each.diff), ...each });
    await call(recordReports, context, {
      task,
      workspace: outdated.length > 0 ? undefined : workspace,
      sightings: sightings.filter((each) => !outdated.includes(each)),
    });
    const recorded = [];
    for (const run of runs) recorded.push(await importRun(context, run));
    return { task, runs: recorded, outdated: outdated.map(({ report }) => report.repo) };
  },
});

async function importRun(
  context: Context,
  { logs, test_reports, ...rows }: RunExport['runs'][number],
): Promise<{ id: string; added: number }> {
  const { id } = rows.start;
  const started = await call(recordRun, context, { id, start: rows.start });
  for (const sent of test_reports) {
    await call(recordTestReport, context, { id, ...sent }).catch((error: unknown) => {
      if (!isDeckError(error) || error.code !== 'limit') throw error;
      context.knowledge.warnings.push({
        message: `${error.message} The run ${id} has only its counts.`,
        next: error.next,
      });
    });
  }
  const { added } = await call(recordRun, context, { id, ...rows });
  const results = findRun(await context.records(), id)?.results ?? [];
  const logged = new Set(results.filter((result) => result.logged).map(({ check }) => check));
  for (const { check, text } of logs) {
    const file = logFile(context.knowledge.location.stateDir, id, check);
    if (logged.has(check) && !isFile(file)) await writeText(file, maskOutput(text));
  }
  return { id, added: started.added + added };
}

import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { quote } from 'shlex';
import * as z from 'zod';
import type { Db } from '@/db/open';
import { findRun, pageOfRuns, runsOfTask, snapshotsOf } from '@/db/queries/runs';
import { packedTestReport } from '@/db/queries/test-reports';
import { type CurrentTests, currentTests } from '@/lib/engine/bundles/check-tests';
import { gatherFacts } from '@/lib/engine/bundles/facts';
import { keepsSource } from '@/lib/engine/bundles/read-scans';
import { Planner } from '@/lib/engine/gates/plan';
import { checksByKey } from '@/lib/engine/policy/required';
import { versionsOf } from '@/lib/engine/policy/versions';
import { exportFiles, gateReport, gateReportSchema } from '@/lib/engine/runs/gate-report';
import { logFile } from '@/lib/engine/runs/logs/file';
import type { Run } from '@/lib/engine/runs/records';
import { keepPythonRecord } from '@/lib/engine/setup/python-state';
import { runExportSchema } from '@/lib/operations/bundles/import-runs';
import { exportedDiffs, withoutUnwantedLines } from '@/lib/operations/bundles/record-diffs';
import { toReportsInput } from '@/lib/operations/bundles/record-reports';
import { refreshReports } from '@/lib/operations/bundles/refresh';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import type { SentTestReport } from '@/lib/operations/runs/test-reports';
import { DeckError } from '@/lib/system/errors';
import { isFile, linkOrCopy, readFileEnd, writeText } from '@/lib/system/files';
import { LIMITS } from '@/lib/system/limits';
import { fileNameOf } from '@/lib/system/names';
import { groupBy, plural, unique } from '@/lib/system/words';

export const reportGates = defineOperation({
  name: 'gates.report',
  summary: "What a task's last full run and the partial runs after it recorded, and which of it is stale now",
  roles: MAY.read,
  runs: 'checkout',
  takesCurrentTask: true,
  input: z.object({ task: taskInput.optional() }),
  output: gateReportSchema,
  api: { route: 'GET /gates/report/{task}', about: 'As `deck gate report`.' },
  async run(context, input) {
    const task = input.task ?? context.knowledge.session;
    const facts = gatherFacts(context.knowledge, await refreshReports(context, task));
    const { runs, toggles, locator, results, policy, findings, knowledge } = facts;
    const covered = unique(runs.flatMap((run) => run.covered_repos)).filter((repo) => knowledge.graph.has(repo));
    const planned = new Planner(toggles.knowledge, toggles, locator).plan(covered, policy.levels, new Set(covered));
    const checks = new Map([...checksByKey(planned).values(), ...findings].map(({ check }) => [check.key, check]));
    const report = gateReport(runs.length > 0 ? runs : await lastImported(context, task), {
      logOf: (run, { check }) => logFile(knowledge.location.stateDir, run, check),
      testsOf: currentTests(facts),
      whyStale(key) {
        if (runs.length === 0) return undefined;
        const check = checks.get(key);
        const outcome = check && results.ownOutcomeOf(check, []);
        return outcome ? (outcome.state === 'stale' ? outcome.why : undefined) : 'the gate no longer covers it';
      },
    });
    if (!report)
      throw new DeckError('not_found', `No gate has run for ${task}.`, `Run "deck gate run --task ${quote(task)}".`);
    return report;
  },
});

export const exportRuns = defineOperation({
  name: 'gates.export',
  summary: "A task's runs, logs and checkout reports on this machine, as one document for a server",
  roles: MAY.read,
  runs: 'checkout',
  takesCurrentTask: true,
  input: z.object({ task: taskInput.optional(), run: z.string().optional() }),
  output: runExportSchema,
  async run(context, { task = context.knowledge.session, run: wanted }) {
    const { knowledge } = context;
    const db = await context.records();
    const runs = runsOfTask(db, task).filter(({ id }) => wanted === undefined || id === wanted);
    if (runs.length === 0) {
      const message = `This machine has no run${wanted ? ` ${wanted}` : ''} of ${task}.`;
      throw new DeckError('not_found', message, `Run "deck gate run --task ${quote(task)}".`);
    }
    const { reports, workspace } = await refreshReports(context, task);
    const count = runs.flatMap(({ results }) => results.filter(({ logged }) => logged)).length;
    const share = Math.floor(LIMITS.exportedLogBytes / Math.max(1, count));
    const testReports = exportedTestReports(context, db, runs);
    const isWanted = (units: readonly string[]): boolean => keepsSource(versionsOf(knowledge, workspace).team, units);
    const sent = [...reports.values()].map((report) => withoutUnwantedLines(report, isWanted));
    return {
      ...toReportsInput(task, { reports: sent, workspace }),
      diffs: exportedDiffs(db, task, sent, isWanted),
      runs: runs.map((run) => ({
        start: run,
        snapshots: [...snapshotsOf(db, [run]).values()],
        results: run.results,
        end: run.end ?? undefined,
        logs: run.results.flatMap(({ check }) => {
          const file = logFile(knowledge.location.stateDir, run.id, check);
          return isFile(file) ? [{ check, text: logTail(file, share) }] : [];
        }),
        test_reports: testReports.get(run) ?? [],
      })),
    };
  },
});

/** Each report once, with the first run that names it. Where they do not all fit, those of the latest results go. */
function exportedTestReports({ knowledge }: Context, db: Db, runs: readonly Run[]): Map<Run, SentTestReport[]> {
  const sent = new Map(runs.map((run): [Run, SentTestReport[]] => [run, []]));
  const named = runs.flatMap((run) => run.results.flatMap(({ report }) => (report ? [{ run, id: report.id }] : [])));
  let [room, left]: [number, number] = [LIMITS.packedReportBytes, 0];
  for (const [report, all] of groupBy(named.reverse(), ({ id }) => id)) {
    const content = packedTestReport(db, report);
    if (!content || content.length > room) left++;
    else {
      room -= content.length;
      sent.get((all.at(-1) ?? all[0]).run)?.push({ report, base64: content.toString('base64') });
    }
  }
  if (left > 0)
    knowledge.warnings.push({
      message: `The export has only the counts of ${plural(left, 'test report')}.`,
      next: 'Export one run at a time, with "--run".',
    });
  return sent;
}

/** Until a task runs here, its report is the one that the Python deck left. */
async function lastImported({ records }: Context, task: string): Promise<Run[]> {
  const db = await records();
  const last = pageOfRuns(db, { task }, 1).runs.flatMap(({ id }) => findRun(db, id) ?? []);
  return last.filter(({ mode }) => mode === 'imported');
}

/** Writes `gates/<task>.json` and the logs that it names, for scripts and CI artifacts. */
export async function writeReportFiles(context: Context, task: string, testsOf?: CurrentTests): Promise<void> {
  const { stateDir } = context.knowledge.location;
  const files = exportFiles(stateDir, task);
  const runs = runsOfTask(await context.records(), task);
  const taken = new Set<string>();
  keepPythonRecord(stateDir, task);
  mkdirSync(files.logs, { recursive: true });
  const report = gateReport(runs, {
    testsOf,
    logOf(run, { check, repo }, gate) {
      // The gate `a-b` in `c` and the gate `a` in `b-c` would share a name.
      const plain = fileNameOf(repo === null ? gate : `${gate}-${repo}`);
      const name = taken.has(plain) ? fileNameOf(`${check}@`) : plain;
      taken.add(name);
      const [log, copy] = [logFile(stateDir, run, check), path.join(files.logs, `${name}.log`)];
      if (isFile(log)) linkOrCopy(log, copy);
      return copy;
    },
  });
  await writeText(files.record, `${JSON.stringify(report, null, 2)}\n`);
}

function logTail(file: string, bytes: number): string {
  const { text, whole } = readFileEnd(file, bytes);
  return whole ? text : `[deck: the start of this log was left out of the export]\n${text}`;
}

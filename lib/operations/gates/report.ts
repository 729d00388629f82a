import { quote } from 'shlex';
import * as z from 'zod';
import { findRun, pageOfRuns } from '@/db/queries/runs';
import { gatherFacts } from '@/lib/engine/bundles/facts';
import { Planner } from '@/lib/engine/gates/plan';
import { entriesOf } from '@/lib/engine/policy/required';
import { logFile } from '@/lib/engine/runs/files';
import { gateReport, gateReportSchema } from '@/lib/engine/runs/gate-report';
import type { Run } from '@/lib/engine/runs/records';
import { refreshReports } from '@/lib/operations/bundles/refresh';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { unique } from '@/lib/system/words';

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
    const { runs, toggles, locator, results, policy, findings, knowledge } = gatherFacts(
      context.knowledge,
      await refreshReports(context, task),
    );
    const covered = unique(runs.flatMap((run) => run.covered_repos)).filter((repo) => knowledge.graph.has(repo));
    const planned = new Planner(toggles.knowledge, toggles, locator).plan(covered, policy.levels, new Set(covered));
    const checks = new Map([...entriesOf(planned).values(), ...findings].map(({ check }) => [check.key, check]));
    const report = gateReport(runs.length > 0 ? runs : await lastImported(context, task), {
      logOf: (run, { check }) => logFile(knowledge.location.stateDir, run, check),
      whyStale(key) {
        if (runs.length === 0) return undefined;
        const check = checks.get(key);
        const standing = check && results.standingOf(check, []);
        return standing ? (standing.state === 'stale' ? standing.why : undefined) : 'the gate no longer covers it';
      },
    });
    if (!report)
      throw new DeckError('not_found', `No gate has run for ${task}.`, `Run "deck gate run --task ${quote(task)}".`);
    return report;
  },
});

/** Until a task runs here, its report is the one that the earlier tool left. */
async function lastImported({ records }: Context, task: string): Promise<Run[]> {
  const db = await records();
  const last = pageOfRuns(db, { task }, 1).runs.flatMap(({ id }) => findRun(db, id) ?? []);
  return last.filter(({ mode }) => mode === 'imported');
}

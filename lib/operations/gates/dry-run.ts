import * as z from 'zod';
import { NO_NOTES } from '@/lib/engine/board/board';
import { TaskFinder } from '@/lib/engine/board/finder';
import { NO_NEIGHBOURS } from '@/lib/engine/bundles/read-change';
import { NO_BOARD } from '@/lib/engine/bundles/records';
import { leavesToShards, plannedGateSchema } from '@/lib/engine/gates/plan-schema';
import { obstacleTo } from '@/lib/engine/gates/readiness';
import { maskPlan, narrowPlan } from '@/lib/engine/gates/selection';
import { hasRecords } from '@/lib/engine/workspace/records-dir';
import { taskState } from '@/lib/operations/bundles/task-records';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { secretsIn } from '@/lib/system/secrets';
import { prepareRun } from './prepare';
import { runRequestSchema } from './run';

export const dryRunGates = defineOperation({
  name: 'gates.dry_run',
  summary: 'The commands that a run would execute. Runs and writes nothing',
  roles: MAY.read,
  runs: 'checkout',
  takesCurrentTask: true,
  input: runRequestSchema,
  output: z.object({
    task: z.string(),
    level: z.string(),
    covered_repos: z.array(z.string()),
    gates: z.array(plannedGateSchema),
    ok: z.boolean(),
  }),
  async run(context, request) {
    const task = request.task ?? context.knowledge.session;
    // Opening the database would create it.
    const mayHaveRuns = context.team() || hasRecords(context.knowledge.location.stateDir);
    const none = { task, runs: [], snapshots: new Map(), reports: new Map(), waivers: [] };
    const board = { ...NO_BOARD, ...new TaskFinder(context.knowledge).find(task, NO_NOTES) };
    const state = mayHaveRuns
      ? await taskState(context, task)
      : { records: { ...none, board }, neighbours: NO_NEIGHBOURS };
    const { planner, covered, levels, plans } = await prepareRun(context.knowledge, state, request);
    const gates = narrowPlan(plans, (check) => {
      const obstacle = check.status === null ? obstacleTo(check, planner.locator) : null;
      return obstacle && { status: 'blocked', cause: 'fault', ...obstacle };
    });
    const checks = gates.flatMap((gate) => gate.checks);
    const ok =
      (leavesToShards(checks) || checks.some(({ status, cause }) => status === null || cause === 'current')) &&
      checks.every(({ status }) => status !== 'blocked');
    return {
      task,
      level: levels.level,
      covered_repos: covered,
      gates: maskPlan(gates, secretsIn(context.env.vars)),
      ok,
    };
  },
});

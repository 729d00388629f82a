import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import * as z from 'zod';
import { collectionCommit } from '@/lib/engine/checkout/collection';
import { worktreeOf } from '@/lib/engine/checkout/sites';
import { type RunStart, runStartSchema } from '@/lib/engine/evidence/records';
import { HEARTBEAT_MS, runViewSchema, viewRun } from '@/lib/engine/evidence/run-view';
import { InputWatch } from '@/lib/engine/gates/input-watch';
import { Runner } from '@/lib/engine/gates/runner';
import { maskPlan } from '@/lib/engine/gates/selection';
import { shardInput } from '@/lib/engine/gates/shards';
import { readPacks } from '@/lib/engine/packs/load';
import { togglesInForce } from '@/lib/engine/toggles/in-force';
import { recordReports } from '@/lib/operations/bundles/record-reports';
import { refreshReports, THIS_MACHINE } from '@/lib/operations/bundles/refresh';
import { taskState } from '@/lib/operations/bundles/task-records';
import { call, requireRole } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { reasonInput, taskInput } from '@/lib/operations/inputs';
import { reportMount } from '@/lib/operations/mount/record';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { recordRun } from '@/lib/operations/runs/record';
import { requireRun } from '@/lib/operations/runs/show';
import { postLogs, showLive } from '@/lib/operations/team/live-run';
import { deliver } from '@/lib/operations/team/outbox';
import { LIMITS } from '@/lib/system/limits';
import { stampOf } from '@/lib/system/names';
import { secretsIn } from '@/lib/system/secrets';
import { unique } from '@/lib/system/words';
import { exportRecord } from './export';
import { type PreparedRun, prepareRun } from './prepare';

export const runRequestSchema = z.object({
  task: taskInput.optional(),
  repos: z.array(z.string()).default([]),
  level: z.string().optional(),
  only: z.array(z.string()).default([]),
  stale: z.boolean().default(false),
  shard: shardInput.optional(),
});

const input = runRequestSchema.extend({
  why: reasonInput.optional(),
  job: runStartSchema.shape.job,
  keep_going: z.boolean().default(false),
  jobs: z.number().int().min(1).max(LIMITS.gateJobs).default(1),
});

// Storing the start of each of many quick checks would take longer than the checks.
const TELL_EVERY_MS = 100;

export const runGates = defineOperation({
  name: 'gates.run',
  summary: "Run the gates in the caller's checkouts, and record the evidence",
  roles: MAY.sendEvidence,
  runs: 'checkout',
  input,
  output: runViewSchema,
  audit: {
    intent: ({ task, level, why, only, stale }, { knowledge }) => ({
      task: task ?? knowledge.session,
      subject: task ?? knowledge.session,
      detail: { level, why, only, stale },
    }),
    outcome: ({ id, level, status }) => ({ run: id, level, status }),
  },
  async run(context, request) {
    const task = request.task ?? context.knowledge.session;
    const { records, isFrozen, role } = await taskState(context, task, 'live');
    requireRole(recordRun, role);
    const prepared = await prepareRun(context.knowledge, records, { ...request, isCi: role === 'ci' });
    if (isFrozen)
      context.onProgress?.({ step: `${task} is finished, so this run will not change its bundle.`, state: 'note' });
    const { knowledge, sites } = prepared.planner;
    context.knowledge.warnings.push(...knowledge.part(readPacks).problems);
    for (const worktree of unique(prepared.covered.flatMap((name) => worktreeOf(sites.of(name)) ?? []))) {
      context.onProgress?.({ step: `Using the worktree ${worktree}.`, state: 'note' });
    }
    const start = await startOf(context, task, request, prepared);
    await call(recordReports, context, {
      task,
      sightings: prepared.look.sightings(knowledge.graph.upstream(prepared.covered)),
    });
    await call(recordRun, context, { id: start.id, start });
    const team = context.team();
    if (team) context.onProgress?.({ step: `Follow it at ${team.address}/runs/${start.id}`, state: 'note' });
    const outcome = await climb(context, start.id, request, prepared);
    await call(recordRun, context, { id: start.id, end: { outcome, finished: new Date().toISOString() } });
    // When nothing ran, the look that was just reported still holds.
    const isIdle =
      request.stale && prepared.plans.every(({ checks }) => checks.every(({ status }) => status === 'skipped'));
    if (isIdle) await reportMount({ ...context, actor: THIS_MACHINE }, task, records.mounts ?? []);
    else await refreshReports(context, task);
    await exportRecord(context, task);
    if (team) await deliver(context, team);
    return viewRun(await requireRun(context, start.id));
  },
});

async function startOf(
  context: Context,
  task: string,
  request: z.output<typeof input>,
  prepared: PreparedRun,
): Promise<RunStart> {
  const {
    planner: { knowledge, toggles, ladder },
    look,
    covered,
    levels,
    plans,
  } = prepared;
  const { workspace } = knowledge;
  const started = new Date().toISOString();
  const seen = new Map(look.sightings().map(({ report }) => [report.repo, report]));
  return {
    id: `${stampOf(started)}-${randomBytes(4).toString('hex')}`,
    task,
    started,
    machine: hostname(),
    pid: process.pid,
    session: knowledge.session,
    mode: request.stale ? 'stale' : request.only.length > 0 || request.shard ? 'only' : 'full',
    ...levels,
    why: request.why ?? null,
    ladder,
    scope: workspace.activeScope?.name ?? null,
    scope_repos: workspace.activeScope?.repos ?? null,
    registry_repos: [...workspace.repos.keys()],
    named_repos: unique(request.repos),
    covered_repos: covered,
    gates: maskPlan(plans, secretsIn(context.env.vars)),
    toggles: togglesInForce(toggles, covered),
    commits: covered.flatMap((repo) => seen.get(repo) ?? []),
    job: request.job,
    collection_commit: await collectionCommit(knowledge),
  };
}

async function climb(
  context: Context,
  id: string,
  request: z.output<typeof input>,
  { planner, look, covered, plans }: PreparedRun,
): ReturnType<Runner['run']> {
  const { knowledge, sites } = planner;
  const running = new Set<string>();
  const beat = (): Promise<unknown> => call(recordRun, context, { id, running: [...running] });
  // A missed beat loses nothing. If the store is really gone, the next result says so.
  const heart = setInterval(() => beat().catch(() => {}), HEARTBEAT_MS);
  let told: { gate?: string; at: number; timer?: NodeJS.Timeout } = { at: 0 };
  const tell = (gate: string): Promise<unknown> => {
    clearTimeout(told.timer);
    told = { gate, at: performance.now() };
    return beat();
  };
  const team = context.team();
  const stopShowing = team && showLive(context, team, id, running);
  const inputs = new Set(knowledge.graph.upstream(covered));
  const runner = new Runner({
    ...{ id, knowledge, sites, covered, jobs: request.jobs, keepGoing: request.keep_going, signal: context.signal },
    secrets: secretsIn(context.env.vars),
    watch: new InputWatch(knowledge, sites, new Map([...look.units].filter(([name]) => inputs.has(name)))),
    onStart({ key }, gate) {
      running.add(key);
      context.onProgress?.({ step: key, state: 'started' });
      if (gate !== told.gate || performance.now() - told.at > TELL_EVERY_MS) return tell(gate);
      told.timer ??= setTimeout(() => tell(gate).catch(() => {}), TELL_EVERY_MS);
      return undefined;
    },
    onFinish({ check, status, reason, seconds }) {
      const detail = [seconds === null ? null : `${seconds.toFixed(1)} s`, reason].filter(Boolean).join('  ');
      context.onProgress?.({ step: check, state: status === 'interrupted' ? 'skipped' : status, detail });
    },
    async store(results, snapshots) {
      if (team)
        await postLogs(
          context,
          team,
          id,
          results.flatMap(({ check, logged }) => (logged ? check : [])),
        );
      for (const { check } of results) running.delete(check);
      return call(recordRun, context, { id, results, snapshots, running: [...running] });
    },
  });
  return runner.run(plans).finally(() => {
    clearInterval(heart);
    clearTimeout(told.timer);
    stopShowing?.();
  });
}

import * as z from 'zod';
import { type Db, inTransaction } from '@/db/open';
import { emitEvent } from '@/db/queries/activity';
import { addWaiver } from '@/db/queries/bundles';
import {
  appendEnd,
  appendResult,
  appendRun,
  appendSnapshot,
  findRunOwner,
  findRunStart,
  recordHeartbeat,
} from '@/db/queries/runs';
import { verdictOf } from '@/lib/engine/bundles/build';
import { gatherFacts } from '@/lib/engine/bundles/facts';
import { snapshotId } from '@/lib/engine/runs/input-watch';
import {
  BASE_ID,
  type Result,
  type Run,
  type RunEnd,
  type RunStart,
  resultSchema,
  runEndSchema,
  runIdSchema,
  runStartSchema,
  snapshotSchema,
} from '@/lib/engine/runs/records';
import { safeSummary } from '@/lib/engine/test-reports/sent';
import { leftOutByLevel } from '@/lib/engine/verdict/check-blockers';
import { auditIn } from '@/lib/operations/audit';
import type { Context } from '@/lib/operations/context';
import { haveMeasures, mayShareSamples, storeSamples } from '@/lib/operations/metrics/history';
import { defineOperation } from '@/lib/operations/operation';
import { type Actor, MAY } from '@/lib/operations/roles';
import { canonicalTaskId } from '@/lib/operations/shared/task-id';
import { recordsOfTask } from '@/lib/operations/shared/task-records';
import { DeckError } from '@/lib/system/errors';
import { maskOutput } from '@/lib/system/mask';
import { collectProblem } from '@/lib/system/problems';
import { trackFlakyTests } from './flaky';

export const recordRun = defineOperation({
  name: 'runs.record',
  summary: 'Store the rows of a run. Storing one twice changes nothing',
  roles: MAY.sendEvidence,
  action: 'record a run',
  runs: 'records',
  upload: true,
  input: z.object({
    id: runIdSchema,
    start: runStartSchema.omit({ id: true }).optional(),
    snapshots: z.array(snapshotSchema).default([]),
    results: z.array(resultSchema).default([]),
    /** A heartbeat: the checks under way. */
    running: z.array(z.string()).optional(),
    end: runEndSchema.optional(),
  }),
  output: z.object({ added: z.number() }),
  api: {
    route: 'POST /runs',
    about:
      'In one call or in several: the start first, the end last. A result counts only with the snapshot of its inputs.',
    body: ['id', 'start', 'snapshots', 'results', 'running', 'end'],
  },
  // A heartbeat that comes late is worth nothing.
  outboxLabel: ({ id, start, results, end }) => (start || end || results.length > 0 ? runSubject(id) : null),
  async run(context, { id, start: given, snapshots, results, running, end }) {
    const start = given && { ...given, task: await canonicalTaskId(context, given.task) };
    const isOnBase = id.startsWith(BASE_ID);
    if (start && isOnBase !== (start.mode === 'base'))
      throw new DeckError(
        'invalid_input',
        `The mode ${start.mode} does not fit the id ${id}.`,
        `Begin the id with "${BASE_ID}" for a run on a base, and for no other.`,
      );
    const db = await context.records();
    const mayShare = haveMeasures(results) && (await mayShareSamples(context.knowledge, findRunStart(db, id) ?? start));
    return inTransaction(db, () => {
      const started = start ? appendRun(db, { ...start, id }, senderOf(context.actor)) : false;
      const owner = requireOwnRun(db, context.actor, id);
      if (owner.ended) return { added: 0 };
      for (const snapshot of snapshots) appendSnapshot(db, snapshotId(snapshot), snapshot);
      const fresh = results.map(masked).filter((result) => appendResult(db, id, result));
      for (const result of fresh) trackFlakyTests(db, { id, origin: owner.origin }, result);
      const stored = (): RunStart | undefined => (started && start ? { ...start, id } : findRunStart(db, id));
      // A base's numbers would pass for the task's.
      if (!isOnBase) storeSamples(db, context.knowledge, haveMeasures(fresh) ? stored() : undefined, fresh, mayShare);
      const ended = end ? appendEnd(db, id, end) : false;
      if (ended) waiveLowered(db, context, stored());
      if (end && ended && context.remote) auditSent(db, context, stored(), end);
      const moved = running ? recordHeartbeat(db, id, running) : false;
      const added = fresh.length + Number(started) + Number(ended);
      if (added > 0 || moved)
        emitEvent(db, { kind: end ? 'runs.ended' : 'runs.progress', subject: id, task: owner.task });
      return { added };
    });
  },
});

/** A script may send results that no deck has masked. */
const masked = ({ report, ...result }: Result): Result => ({
  ...result,
  tail: result.tail && maskOutput(result.tail),
  ...(report && { report: safeSummary(report) }),
});

export const runSubject = (id: string): string => `the run ${id}`;

const senderOf = ({ name, role }: Actor): Pick<Run, 'actor' | 'origin'> => ({
  actor: name,
  origin: role === 'ci' ? 'ci' : 'local',
});

export function requireOwnRun(db: Db, actor: Actor, id: string): NonNullable<ReturnType<typeof findRunOwner>> {
  const [owner, sender] = [findRunOwner(db, id), senderOf(actor)];
  if (!owner) throw new DeckError('not_found', `The run ${id} has no start.`, 'Send its start first.');
  if (owner.actor === sender.actor && owner.origin === sender.origin) return owner;
  throw new DeckError('forbidden', `The run ${id} belongs to ${owner.actor}.`, 'Start a run under an id of your own.');
}

/** The run was audited on the machine that made it, and the team's trail needs it too. */
function auditSent(db: Db, context: Context, run: RunStart | undefined, { outcome }: RunEnd): void {
  if (!run) return;
  const { id, task, level, why, mode } = run;
  const note = {
    task,
    subject: task,
    detail: { level, why: why ?? undefined, stale: mode === 'stale', base: mode === 'base' || undefined },
  };
  auditIn(db, context, 'gates.run', note)('done', { run: id, status: outcome });
}

/** A lead who gives a reason for a lower level has thereby waived the checks that it leaves out, down to the team's floor. */
function waiveLowered(db: Db, { knowledge, actor }: Context, run: RunStart | undefined): void {
  if (!run?.waives || !run.why || !MAY.decide.some((role) => role === actor.role)) return;
  const { task, why } = run;
  collectProblem(knowledge.warnings, () => {
    const facts = gatherFacts(knowledge, recordsOfTask(db, knowledge, task));
    const { waived } = verdictOf(facts);
    const left = leftOutByLevel(facts.findings).filter(({ check }) => !waived.has(check.key));
    for (const { check } of facts.last?.id === run.id ? left : []) {
      const inputs = `${facts.inputs.difference()}.${check.definition}`;
      addWaiver(db, { task, blocker: `lowered:${check.key}`, inputs, edits: null, reason: why, actor: actor.name });
    }
  });
}

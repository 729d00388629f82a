import * as z from 'zod';
import { addTerms } from '@/db/queries/board';
import { freezeStates, takenBranches } from '@/db/queries/bundles';
import { findRun, snapshotsOf } from '@/db/queries/runs';
import { findTestReport } from '@/db/queries/test-reports';
import { TaskFinder } from '@/lib/engine/board/finder';
import { isHeld, termsOfTask } from '@/lib/engine/board/task';
import { gatherFacts } from '@/lib/engine/bundles/facts';
import { changeRequestFor, NO_OTHER_TASKS, type OtherTasks } from '@/lib/engine/bundles/read-change';
import {
  deserializeRecords,
  serializedRecordsSchema,
  serializeRecords,
  type TaskRecords,
} from '@/lib/engine/bundles/records';
import { collectionCommit } from '@/lib/engine/change/all-checkouts';
import { type Change, sentReportsSchema } from '@/lib/engine/change/report';
import { TaskChange } from '@/lib/engine/change/task-change';
import { distinctiveIds, longerIds } from '@/lib/engine/change/task-names';
import { diffId } from '@/lib/engine/diffs/schema';
import { isChosen, Toggles, toggleContextOf, togglesInForce } from '@/lib/engine/toggles/resolve';
import { copyOfShared, NO_SHARED_RESULTS } from '@/lib/engine/verdict/shared-results';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY, type Role, roleSchema } from '@/lib/operations/roles';
import { recordRun } from '@/lib/operations/runs/record';
import { fetchTask } from '@/lib/operations/shared/fetch-board';
import type { Freshness } from '@/lib/operations/shared/freshness';
import { hasRecords } from '@/lib/operations/shared/task-id';
import { recordsOfTask } from '@/lib/operations/shared/task-records';
import { readOutbox } from '@/lib/operations/team/outbox';
import { sendChoice } from '@/lib/operations/toggles/set';
import { restoreLeadChoices } from '@/lib/operations/toggles/task-layer';
import type { Team } from '@/lib/services/team';
import { collectProblem } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import { frozenBundle } from './freeze';
import { recordDiff } from './record-diffs';
import { recordReports, toReportsInput, withSentReports } from './record-reports';

export interface TaskState {
  records: TaskRecords;
  /** Done or merged, so that its bundle no longer follows the code. */
  isFrozen: boolean;
  /** The caller's role where the records are. */
  role: Role;
  otherTasks: OtherTasks;
  /** Set with a team server. It sends the shared results that it finds by the reports, so newer ones call for a new request. */
  recordsFor?(seen: Parameters<typeof toReportsInput>[1]): Promise<TaskRecords>;
}

const otherTasksSchema = z.object({
  known: z.array(z.string()),
  longer: z.array(z.string()),
  taken: z.array(z.object({ repo: z.string(), branch: z.string(), task: z.string() })),
  finished: z.object({ at: z.string(), heads: z.array(z.object({ repo: z.string(), head: z.string() })) }).nullable(),
});

/** What a checkout needs to know of a task, from wherever the records are. With a freshness its trackers are asked first. */
export async function taskState(context: Context, task: string, freshness?: Freshness): Promise<TaskState> {
  const team = context.team();
  if (!team) return localTaskState(context, task, freshness);
  const { records, frozen, role, neighbours, collection_commit } = await call(readTaskRecords, context, {
    task,
    freshness,
  });
  if (freshness && !team.offline) compareCollections(context, collection_commit);
  return {
    records: await withOutbox(context, team, records),
    isFrozen: frozen,
    role,
    otherTasks: neighbours,
    async recordsFor(seen) {
      const fresh = team.offline
        ? null
        : await call(readTaskRecords, context, { task, seen: toReportsInput(task, seen) });
      return withOutbox(context, team, fresh?.records ?? records);
    },
  };
}

export const readTaskRecords = defineOperation({
  name: 'bundles.records',
  summary: 'All that is stored about a task, for a machine that has its checkouts',
  roles: MAY.read,
  runs: 'records',
  upload: true,
  input: z.object({
    task: taskInput,
    freshness: z.enum(['live', 'recent']).optional(),
    /** Reports that are not stored yet. Other tasks' results are looked for by their content. */
    seen: sentReportsSchema.optional(),
  }),
  output: z.object({
    records: serializedRecordsSchema,
    frozen: z.boolean(),
    role: roleSchema,
    neighbours: otherTasksSchema,
    collection_commit: z.string().nullable(),
  }),
  copyKey: ({ task }) => task,
  async run(context, { task, freshness, seen }) {
    const { knowledge } = context;
    const { records, isFrozen, role, otherTasks } = await localTaskState(context, task, freshness);
    const toggleContext = { ...toggleContextOf(knowledge, task, records.runs.at(-1)?.session), vars: {} };
    const choices = togglesInForce(new Toggles(knowledge, toggleContext), knowledge.graph.names).filter(
      (each) => isChosen(each) && !each.team,
    );
    const change = seen && withSentReports(records, seen);
    // A broken file here must not keep a checkout from its records.
    const shared = copyOfShared(records.shared ?? NO_SHARED_RESULTS, (watched) =>
      collectProblem([], () => gatherFacts(knowledge, { ...records, ...change, shared: watched })),
    );
    return {
      records: serializeRecords({ ...records, choices: knowledge.location.hosted ? choices : [] }, shared),
      ...{ frozen: isFrozen, role, collection_commit: collectionCommit(knowledge) },
      neighbours: otherTasksSchema.parse(otherTasks),
    };
  },
});

async function localTaskState(context: Context, task: string, freshness: Freshness | undefined): Promise<TaskState> {
  const [db, { knowledge }] = [await context.records(), context];
  if (freshness) await fetchTask(context, task, freshness);
  await restoreLeadChoices(context, task);
  const finder = new TaskFinder(knowledge);
  const frozen = frozenBundle(db, knowledge, task, finder);
  const taken = takenBranches(db, task);
  // A task that is only named after its branch says nothing about other branches.
  const ran = [...freezeStates(db)].flatMap(([id, state]) =>
    state === null && !taken.some(({ branch }) => branch === id) ? [id] : [],
  );
  const ids = unique([...finder.knownIds(), ...ran]);
  const records = recordsOfTask(db, knowledge, task, finder);
  const onBoard = records.board?.task;
  if (onBoard && !frozen && (isHeld(onBoard) || records.runs.length > 0)) addTerms(db, task, termsOfTask(onBoard));
  const finished = frozen?.frozen ? { at: frozen.frozen.at, heads: frozen.verdict.heads } : null;
  return {
    ...{ records, isFrozen: frozen !== null, role: context.actor.role },
    otherTasks: { known: distinctiveIds(ids), longer: longerIds(task, ids), taken, finished },
  };
}

function compareCollections({ knowledge }: Context, theirs: string | null): void {
  const ours = collectionCommit(knowledge);
  if (!ours || !theirs || ours === theirs) return;
  knowledge.warnings.push({
    message: `The collection is at ${ours.slice(0, 7)} here, and at ${theirs.slice(0, 7)} on the team server.`,
    next: "The verdict follows the server's gates and choices: pull the collection, or push your changes to it.",
  });
}

/** The server's records as they will be once it has taken what waits here. */
async function withOutbox(
  context: Context,
  team: Team,
  sent: z.output<typeof serializedRecordsSchema>,
): Promise<TaskRecords> {
  const records = deserializeRecords(sent);
  const db = await context.records();
  const waiting = (await readOutbox(context, team)).filter(({ refusal }) => refusal === null);
  const inputsOf = <Input extends z.ZodType>({ name, input }: { name: string; input: Input }): z.output<Input>[] =>
    waiting.filter(({ operation }) => operation === name).map((sent) => input.parse(sent.input));

  const change = inputsOf(recordReports)
    .filter(({ task }) => task === records.task)
    .reduce<Change>(withSentReports, records);
  const last = [...records.runs, ...(sent.shared?.runs ?? [])]
    .flatMap(({ results }) => results)
    .reduce((most, { seq }) => Math.max(most, seq), 0);
  const own = unique(inputsOf(recordRun).map(({ id }) => id))
    .flatMap((id) => findRun(db, id) ?? [])
    .filter(({ task, mode }) => task === records.task && mode !== 'base')
    .map((run) => ({ ...run, results: run.results.map((result) => ({ ...result, seq: last + result.seq })) }));
  // The machine's own file has what it chose meanwhile.
  const chosen = inputsOf(sendChoice).flatMap(({ task, id }) => (task === records.task ? id : []));
  return {
    ...records,
    ...change,
    diffs: [...(records.diffs ?? []), ...inputsOf(recordDiff).flatMap(({ diff }) => (diff ? diffId(diff) : []))],
    choices: records.choices?.filter(({ id }) => !chosen.includes(id)),
    leadChoices: records.leadChoices?.filter(({ id }) => !chosen.includes(id)),
    runs: [...records.runs.filter(({ id }) => !own.some((run) => run.id === id)), ...own],
    snapshots: new Map([...records.snapshots, ...snapshotsOf(db, own)]),
    testReport: (id) => findTestReport(db, id),
  };
}

/** The working copies that hold a task's work, in the checkouts that have more than one. */
export async function worktreesOfTask(context: Context, task: string): Promise<readonly string[]> {
  const none = { task, runs: [], snapshots: new Map(), reports: new Map(), waivers: [] };
  const { records, otherTasks } = hasRecords(context)
    ? await taskState(context, task)
    : { records: none, otherTasks: NO_OTHER_TASKS };
  const change = await TaskChange.read(context.knowledge, changeRequestFor(context.knowledge, records, otherTasks));
  return change.locator.chosen;
}

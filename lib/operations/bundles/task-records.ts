import * as z from 'zod';
import { freezeStates } from '@/db/queries/frozen';
import { findRun, snapshotsOf } from '@/db/queries/runs';
import { TaskFinder } from '@/lib/engine/board/finder';
import type { TaskRecords } from '@/lib/engine/bundle/facts';
import { pack, packedRecordsSchema, unpack } from '@/lib/engine/bundle/packed';
import { collectionCommit } from '@/lib/engine/checkout/collection';
import { combineReports } from '@/lib/engine/checkout/report';
import { longerIds } from '@/lib/engine/pulls/naming';
import { fetchTask } from '@/lib/operations/board/fetch';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import type { Freshness } from '@/lib/operations/freshness';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY, type Role, roleSchema } from '@/lib/operations/roles';
import { recordRun } from '@/lib/operations/runs/record';
import { parcelsOf } from '@/lib/operations/team/outbox';
import type { Team } from '@/lib/operations/team/team';
import { unique } from '@/lib/system/words';
import { frozenBundle } from './freeze';
import { recordReports } from './record-reports';
import { recordsOfTask } from './records';

export interface TaskState {
  records: TaskRecords;
  /** Done or merged, so that its bundle no longer follows the code. */
  isFrozen: boolean;
  /** The role that the keeper of the records gives the caller. */
  role: Role;
}

/** What a checkout needs to know of a task, from wherever the records are. With a freshness its trackers are asked first. */
export async function taskState(context: Context, task: string, freshness?: Freshness): Promise<TaskState> {
  const team = context.team();
  if (!team) return ownState(context, task, freshness);
  const { records, frozen, role, collection_commit } = await call(readTaskRecords, context, { task, freshness });
  if (freshness && !team.offline) await compareCollections(context, collection_commit);
  return { records: await withWaiting(context, team, unpack(records)), isFrozen: frozen, role };
}

export const readTaskRecords = defineOperation({
  name: 'bundles.records',
  summary: 'All that is stored about a task, for a machine that has its checkouts',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ task: taskInput, freshness: z.enum(['live', 'recent']).optional() }),
  output: z.object({
    records: packedRecordsSchema,
    frozen: z.boolean(),
    role: roleSchema,
    /** Other tasks whose ids begin with this one's. */
    longer_ids: z.array(z.string()),
    collection_commit: z.string().nullable(),
  }),
  copyKey: ({ task }) => task,
  async run(context, { task, freshness }) {
    const { records, isFrozen, role } = await ownState(context, task, freshness);
    const ids = [...new TaskFinder(context.knowledge).knownIds(), ...freezeStates(await context.records()).keys()];
    return {
      records: pack(records),
      frozen: isFrozen,
      role,
      longer_ids: longerIds(task, unique(ids)),
      collection_commit: await collectionCommit(context.knowledge),
    };
  },
});

async function ownState(context: Context, task: string, freshness: Freshness | undefined): Promise<TaskState> {
  const db = await context.records();
  if (freshness) await fetchTask(context, task, freshness);
  const isFrozen = frozenBundle(db, context.knowledge, task) !== null;
  return { records: recordsOfTask(db, context.knowledge, task), isFrozen, role: context.actor.role };
}

async function compareCollections({ knowledge }: Context, theirs: string | null): Promise<void> {
  const ours = await collectionCommit(knowledge);
  if (!ours || !theirs || ours === theirs) return;
  knowledge.warnings.push({
    message: `The collection is at ${ours.slice(0, 7)} here, and at ${theirs.slice(0, 7)} on the team server.`,
    next: "The verdict follows the server's gates and choices: pull the collection, or push your changes to it.",
  });
}

/** The server's records as they will be once it has taken what waits here. */
async function withWaiting(context: Context, team: Team, records: TaskRecords): Promise<TaskRecords> {
  const db = await context.records();
  const waiting = (await parcelsOf(context, team)).filter(({ refusal }) => refusal === null);
  const inputsOf = <Input extends z.ZodType>({ name, input }: { name: string; input: Input }): z.output<Input>[] =>
    waiting.filter(({ operation }) => operation === name).map((parcel) => input.parse(parcel.input));

  const reports = new Map(records.reports);
  for (const { task, sightings } of inputsOf(recordReports)) {
    for (const sighting of task === records.task ? sightings : [])
      reports.set(sighting.report.repo, combineReports(reports.get(sighting.report.repo), sighting));
  }
  const last = records.runs.flatMap(({ results }) => results).reduce((most, { seq }) => Math.max(most, seq), 0);
  const own = unique(inputsOf(recordRun).map(({ id }) => id))
    .flatMap((id) => findRun(db, id) ?? [])
    .filter(({ task }) => task === records.task)
    .map((run) => ({ ...run, results: run.results.map((result) => ({ ...result, seq: last + result.seq })) }));
  return {
    ...records,
    reports,
    runs: [...records.runs.filter(({ id }) => !own.some((run) => run.id === id)), ...own],
    snapshots: new Map([...records.snapshots, ...snapshotsOf(db, own)]),
  };
}

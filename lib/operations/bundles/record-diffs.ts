import * as z from 'zod';
import { type Db, inTransaction } from '@/db/open';
import { emitEvent } from '@/db/queries/activity';
import {
  diffIdsOf,
  findDiff,
  findPatch,
  putDiff,
  putPatches,
  removePatches,
  removeUnusedDiffs,
  tasksWithPatches,
} from '@/db/queries/diffs';
import { keepsSource } from '@/lib/engine/bundles/read-scans';
import type { TaskRecords } from '@/lib/engine/bundles/records';
import type { Report } from '@/lib/engine/change/report';
import type { WholeDiff } from '@/lib/engine/change/scan';
import { withoutLines } from '@/lib/engine/check-changes/schema';
import { type Patch, patchId, patchLength, patchSchema } from '@/lib/engine/diffs/patch';
import { type Diff, diffId, diffSchema } from '@/lib/engine/diffs/schema';
import type { Knowledge } from '@/lib/engine/knowledge';
import { inDays } from '@/lib/operations/accounts/lifetime';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { LIMITS } from '@/lib/system/limits';
import { collectProblem } from '@/lib/system/problems';

/** Whether these records may hold the source of some units. A team server that cannot tell holds none. */
export const holdsSource = (knowledge: Knowledge, units: readonly string[]): boolean =>
  !knowledge.location.hosted || (collectProblem([], () => keepsSource(knowledge, units)) ?? false);

export const unitsOfDiff = ({ name, folders }: Pick<Diff, 'name' | 'folders'>): string[] => [
  name,
  ...Object.keys(folders),
];

export function withoutUnwantedLines(report: Report, isWanted: (units: readonly string[]) => boolean): Report {
  const { scan } = report;
  if (!scan || isWanted(unitsOfDiff(scan.diff))) return report;
  return { ...report, scan: { ...scan, check_changes: scan.check_changes.map(withoutLines) } };
}

export const recordDiff = defineOperation({
  name: 'diffs.record',
  summary: 'Store what a task changes in one checkout: its lines in any number of calls, then its list of files',
  roles: MAY.sendEvidence,
  action: "store a task's diff",
  runs: 'records',
  upload: true,
  input: z.object({
    task: taskInput,
    /** The units that the lines are from. */
    repos: z.array(z.string()),
    patches: z.array(patchSchema).default([]),
    diff: diffSchema.optional(),
  }),
  output: z.object({ id: z.string().nullable() }),
  outboxLabel: ({ task }) => `the diff of ${task}`,
  async run(context, { task, repos, patches, diff }) {
    const db = await context.records();
    const kept = holdsSource(context.knowledge, repos) ? patches : [];
    return inTransaction(db, () => {
      putPatches(
        db,
        task,
        kept.map((patch) => [patchId(patch), patch]),
      );
      if (!diff) return { id: null };
      const [id, dayBefore] = [diffId(diff), inDays(-1)];
      putDiff(db, task, id, diff);
      if (removeUnusedDiffs(db, task, dayBefore) > 0)
        removePatches(db, task, patchesIn(storedDiffs(db, task)), dayBefore);
      emitEvent(db, { kind: 'reports.changed', subject: task, task });
      return { id };
    });
  },
});

const storedDiffs = (db: Db, task: string, ids: readonly string[] = diffIdsOf(db, task)): Diff[] =>
  ids.flatMap((id) => findDiff(db, task, id) ?? []);

const patchesIn = (diffs: readonly Diff[]): Set<string> =>
  new Set(diffs.flatMap(({ files }) => files.flatMap(({ patch }) => patch ?? [])));

const diffIdsIn = (reports: readonly Report[]): string[] => reports.flatMap(({ scan }) => scan?.diff.id ?? []);

const BATCH_LENGTH = 4_000_000;

/** Sends the diffs that the records lack. The lines of a file that an earlier one has are not sent again. */
export async function sendDiffs(context: Context, records: TaskRecords, diffs: readonly WholeDiff[]): Promise<void> {
  if (diffs.length === 0) return;
  const { task } = records;
  const current = diffIdsIn([...records.reports.values()]);
  const held = patchesIn(
    storedDiffs(
      await context.records(),
      task,
      current.filter((id) => records.diffs?.includes(id)),
    ),
  );
  for (const { diff, patches } of diffs) {
    const about = { task, repos: unitsOfDiff(diff) };
    let [batch, length]: [Patch[], number] = [[], 0];
    for (const [id, patch] of patches) {
      if (held.has(id)) continue;
      batch.push(patch);
      length += patchLength(patch);
      if (length < BATCH_LENGTH) continue;
      await call(recordDiff, context, { ...about, patches: batch });
      [batch, length] = [[], 0];
    }
    await call(recordDiff, context, { ...about, patches: batch, diff });
  }
}

export const exportedDiffSchema = z.object({ diff: diffSchema, patches: z.array(patchSchema) });

/** The diffs that some reports name, for a server. Past the limit, a file goes without its lines. */
export function exportedDiffs(
  db: Db,
  task: string,
  reports: readonly Report[],
  isWanted: (units: readonly string[]) => boolean,
): z.infer<typeof exportedDiffSchema>[] {
  let room: number = LIMITS.exportedDiffBytes;
  const fits = (patch: Patch): boolean => {
    room -= patchLength(patch);
    return room >= 0;
  };
  return storedDiffs(db, task, diffIdsIn(reports)).map((diff) => {
    const ids = isWanted(unitsOfDiff(diff)) ? [...patchesIn([diff])] : [];
    return { diff, patches: ids.flatMap((id) => findPatch(db, task, id) ?? []).filter(fits) };
  });
}

/** On a team server: removes the lines that it took before the team chose to keep none there. */
export async function removeUnwantedSource({ knowledge, records }: Context): Promise<void> {
  if (!knowledge.location.hosted || collectProblem([], () => keepsSource(knowledge, knowledge.graph.names)) !== false)
    return;
  const db = await records();
  for (const task of tasksWithPatches(db)) {
    const wanted = storedDiffs(db, task).filter((diff) => keepsSource(knowledge, unitsOfDiff(diff)));
    inTransaction(db, () => removePatches(db, task, patchesIn(wanted), inDays(wanted.length > 0 ? -1 / 24 : 1)));
  }
}

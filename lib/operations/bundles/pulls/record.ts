import * as z from 'zod';
import { inTransaction } from '@/db/open';
import { emitEvent } from '@/db/queries/events';
import { findPulls, putPulls } from '@/db/queries/pulls';
import { standingAtMerge } from '@/lib/engine/bundles/merged';
import { isMerged, lookupSchema, nameOfPull, type PullLookup, pullsIn } from '@/lib/engine/change/pull';
import { frozenBundle } from '@/lib/operations/bundles/freeze';
import { bundleAtMerge } from '@/lib/operations/bundles/merged';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { recordsOfTask } from '@/lib/operations/shared/stored-task';

export const recordPulls = defineOperation({
  name: 'pulls.record',
  summary: "Take in what GitHub says about a task's pull requests, and freeze or thaw its bundle",
  roles: MAY.sendEvidence,
  action: 'record the state of pull requests',
  runs: 'records',
  upload: true,
  repeatable: true,
  input: z.object({ task: taskInput, lookup: lookupSchema }),
  output: z.object({ changed: z.boolean() }),
  async run(context, { task, lookup }) {
    const [db, { knowledge }] = [await context.records(), context];
    return inTransaction(db, () => {
      const row = findPulls(db, task);
      // Of two lookups that overlap, the one that began later stands, unless a clock was set back.
      if (row && row.lookup.tried_at > lookup.tried_at && row.lookup.tried_at <= new Date().toISOString())
        return { changed: false };
      const earlier = row?.earlier ?? [];
      const judged = new Map(pullsIn(row?.lookup).map((pull) => [nameOfPull(pull), pull.at_merge]));
      const merged = pullsIn(lookup).filter(isMerged);
      for (const pull of merged) pull.at_merge = judged.get(nameOfPull(pull)) ?? null;
      for (const pull of merged.filter(({ at_merge }) => !at_merge)) {
        const records = { ...recordsOfTask(db, knowledge, task), pulls: lookup };
        pull.at_merge = standingAtMerge(bundleAtMerge(knowledge, records, earlier, [pull]), pull);
      }
      putPulls(db, { task, lookup, earlier });
      frozenBundle(db, knowledge, task);
      // Only now, because the freeze may have needed them.
      if (!lookup.homes.some(({ state, pulls }) => state === 'unknown' && pulls.length > 0))
        putPulls(db, { task, lookup, earlier: earlier.filter(({ until }) => until > lookup.tried_at) });
      const changed = substance(row?.lookup) !== substance(lookup);
      if (changed) emitEvent(db, { kind: 'pulls.changed', subject: task, task });
      return { changed };
    });
  },
});

const substance = (lookup: PullLookup | undefined): string | undefined =>
  JSON.stringify(lookup?.homes.map(({ units, state, partial, pulls }) => [units, state, partial, pulls]));

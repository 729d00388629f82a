import * as z from 'zod';
import { inTransaction } from '@/db/open';
import { emitEvent } from '@/db/queries/events';
import { appendEnd, appendResult, appendRun, appendSnapshot, beat, findRunOwner } from '@/db/queries/runs';
import { resultSchema, runEndSchema, runIdSchema, runStartSchema, snapshotSchema } from '@/lib/engine/evidence/records';
import { snapshotId } from '@/lib/engine/gates/input-watch';
import { keepSamples } from '@/lib/operations/metrics/keep';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';

export const recordRun = defineOperation({
  name: 'runs.record',
  summary: 'Store the rows of a run. Storing one twice changes nothing',
  roles: MAY.sendEvidence,
  runs: 'records',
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
  async run(context, { id, start, snapshots, results, running, end }) {
    const db = await context.records();
    const by = {
      actor: context.actor.name,
      origin: context.actor.role === 'ci' ? ('ci' as const) : ('local' as const),
    };
    return inTransaction(db, () => {
      const started = start ? appendRun(db, { ...start, id }, by) : false;
      const owner = findRunOwner(db, id);
      if (!owner) throw new DeckError('not_found', `The run ${id} has no start.`, 'Send its start first.');
      if (owner.actor !== by.actor || owner.origin !== by.origin) {
        throw new DeckError(
          'forbidden',
          `The run ${id} belongs to ${owner.actor}.`,
          'Start a run under an id of your own.',
        );
      }
      if (owner.ended) return { added: 0 };
      for (const snapshot of snapshots) appendSnapshot(db, snapshotId(snapshot), snapshot);
      const fresh = results.filter((result) => appendResult(db, id, result));
      keepSamples(db, context.knowledge, id, fresh);
      const ended = end ? appendEnd(db, id, end) : false;
      const moved = running ? beat(db, id, running) : false;
      const added = fresh.length + Number(started) + Number(ended);
      if (added > 0 || moved)
        emitEvent(db, { kind: end ? 'runs.ended' : 'runs.progress', subject: id, task: owner.task });
      return { added };
    });
  },
});

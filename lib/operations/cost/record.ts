import * as z from 'zod';
import { inTransaction } from '@/db/open';
import { costRowsOf, putCost } from '@/db/queries/costs';
import { emitEvent } from '@/db/queries/events';
import { type SessionCost, sessionCostSchema } from '@/lib/engine/cost/record';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';

export const recordCost = defineOperation({
  name: 'cost.record',
  summary: "Take in the totals of a task's sessions. Each replaces the earlier count of its session",
  roles: MAY.sendEvidence,
  action: 'record what a task cost',
  runs: 'records',
  upload: true,
  input: z.object({ task: taskInput, sessions: z.array(sessionCostSchema) }),
  output: z.object({ changed: z.boolean() }),
  waits: ({ task }) => `the cost of ${task} from ${new Date().toISOString()}`,
  async run(context, { task, sessions }) {
    const [db, actor] = [await context.records(), context.actor.name];
    return inTransaction(db, () => {
      const stored = new Map(costRowsOf(db, task).map(({ session, cost }) => [session, cost]));
      const fresh = sessions.filter((cost) => replaces(cost, stored.get(cost.session)));
      for (const cost of fresh) putCost(db, { task, session: cost.session, actor, cost });
      if (fresh.length > 0) emitEvent(db, { kind: 'cost.changed', subject: task, task });
      return { changed: fresh.length > 0 };
    });
  },
});

/** A count outlives its transcript. A stored time in the future is a wrong clock, and must not pin it. */
function replaces(fresh: SessionCost, stored: SessionCost | undefined): boolean {
  if (!stored) return true;
  if (!fresh.models) return false;
  return !stored.models || fresh.measured > stored.measured || stored.measured > new Date().toISOString();
}

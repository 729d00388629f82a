import * as z from 'zod';
import { discardRefused, type OutboxEntry, retryRefused } from '@/db/queries/team';
import type { Context } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import type { Team } from '@/lib/services/team';
import { DeckError } from '@/lib/system/errors';
import { problemSchema } from '@/lib/system/problems';
import { deliver, parcelsOf } from './outbox';

const recordSchema = z.object({ record: z.string(), at: z.string(), refusal: z.string().nullable() });

export const syncRecords = defineOperation({
  name: 'team.sync',
  summary: 'Send the records that wait for the team server',
  roles: MAY.sendEvidence,
  action: 'send records to the team server',
  runs: 'checkout',
  /** What to do with the records that were set aside. */
  input: z.object({ refused: z.enum(['keep', 'retry', 'discard']).default('keep') }),
  output: z.object({
    server: z.string(),
    sent: z.array(z.string()),
    waiting: z.array(recordSchema),
    /** Why they wait. */
    problem: problemSchema.nullable(),
    refused: z.array(recordSchema),
  }),
  async run(context, { refused }) {
    const team = requireTeam(context);
    if (refused !== 'keep')
      (refused === 'retry' ? retryRefused : discardRefused)(await context.records(), team.address);
    const before = await parcelsOf(context, team);
    const obstacle = await deliver(context, team);
    const left = await parcelsOf(context, team);
    const isLeft = new Set(left.map(({ subject }) => subject));
    return {
      server: team.address,
      sent: recordsIn(before).flatMap(({ record }) => (isLeft.has(record) ? [] : record)),
      waiting: recordsIn(left.filter(({ refusal }) => refusal === null)),
      problem: obstacle && { message: obstacle.message, next: obstacle.next },
      refused: recordsIn(left.filter(({ refusal }) => refusal !== null)),
    };
  },
});

/** A run is many parcels, and one record. */
export function recordsIn(parcels: readonly OutboxEntry[]): z.infer<typeof recordSchema>[] {
  return parcels
    .filter(({ subject }, index) => parcels.findIndex((each) => each.subject === subject) === index)
    .map(({ subject, at, refusal }) => ({ record: subject, at, refusal }));
}

export function requireTeam(context: Context): Team {
  const team = context.team();
  if (team) return team;
  const next = 'Run "deck login URL", or set DECK_SERVER and DECK_TOKEN.';
  throw new DeckError('refused', 'This workspace has no team server.', next);
}

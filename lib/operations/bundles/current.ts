import type * as z from 'zod';
import { buildBundle } from '@/lib/engine/bundles/build';
import type { Bundle } from '@/lib/engine/bundles/schema';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { parcelsOf } from '@/lib/operations/team/outbox';
import { storedBundle } from './stored';
import { taskState } from './task-records';

/** The stored bundle. With a team server, only the server says READY, and only once it has all that this machine made. */
export async function currentBundle(context: Context, request: z.input<typeof storedBundle.input>): Promise<Bundle> {
  const bundle = await call(storedBundle, context, request);
  const team = context.team();
  if (!team || bundle.frozen) return bundle;
  const isWaiting = (await parcelsOf(context, team)).some(({ refusal }) => refusal === null);
  if (!team.failure && !isWaiting) return bundle;
  const { records } = await taskState(context, request.task);
  const apart = {
    message: team.failure
      ? 'The team server cannot be reached, so what others have found since is unknown.'
      : 'The team server has not taken all the records of this machine.',
    next: 'Run "deck sync" when the server is there, and ask again.',
  };
  return { ...buildBundle(context.knowledge, { ...records, apart }, request.leave_out_gate), cost: bundle.cost };
}

import * as z from 'zod';
import { shareByHash } from '@/db/queries/shares';
import { forOutsiders } from '@/lib/engine/bundles/outside';
import { type Bundle, bundleSchema } from '@/lib/engine/bundles/schema';
import { showBundle } from '@/lib/operations/bundles/show';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { hashSecret } from '@/lib/system/credentials';
import { DeckError, explainSystemError, isDeckError } from '@/lib/system/errors';
import { describeShare, type Share } from './links';

export const openShare = defineOperation({
  name: 'shares.open',
  summary: 'The bundle that a share link opens',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ key: z.string() }),
  output: z.object({
    task: z.string(),
    shared_by: z.string(),
    expires_at: z.string(),
    /** Null while it cannot be worked out. Why not is for the team: the message names files. */
    bundle: bundleSchema.nullable(),
  }),
  async run(context, { key }) {
    const row = shareByHash(await context.records(), hashSecret(key));
    const share = row && describeShare(row);
    if (share?.status !== 'active') {
      throw new DeckError('not_found', 'This link opens nothing.', 'Ask whoever sent it for a new one.');
    }
    const { task, owner, expires_at } = share;
    return { task, shared_by: owner, expires_at, bundle: await sharedBundle(context, share) };
  },
});

async function sharedBundle(context: Context, { task, output }: Share): Promise<Bundle | null> {
  try {
    const bundle = await call(showBundle, context, { task, freshness: 'recent' });
    // What the team spends is not for outsiders.
    return forOutsiders({ ...bundle, cost: null }, { output });
  } catch (error) {
    if (!isDeckError(explainSystemError(error))) throw error;
    return null;
  }
}

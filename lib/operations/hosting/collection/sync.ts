import { emitEvent } from '@/db/queries/activity';
import { Keeper } from '@/lib/engine/hosting/keeper';
import type { Context } from '@/lib/operations/context';
import { advanceBranches } from './branches';

/** Fetches, sends what waits, and follows the branches. `between` may act on what the first try found. */
export async function syncClone(context: Context, between?: (keeper: Keeper) => Promise<void>): Promise<void> {
  const keeper = await Keeper.take(context.knowledge);
  const standing = async (): Promise<string> =>
    JSON.stringify([await keeper.clone.resolve('HEAD'), keeper.ledger.trouble, keeper.ledger.aside]);
  try {
    const before = await standing();
    await keeper.sync();
    await between?.(keeper);
    await advanceBranches(context.env, keeper);
    await keeper.save();
    if ((await standing()) === before) return;
    emitEvent(await context.records(), { kind: 'collection.changed', subject: 'collection', task: null });
  } finally {
    keeper.release();
  }
}

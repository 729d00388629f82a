import { frozenBundle } from '@/lib/operations/bundles/freeze';
import type { Context } from '@/lib/operations/context';
import { DeckError } from '@/lib/system/errors';

/** What is meant to block needs a bundle that can still be blocked. */
export async function requireInFlight(context: Context, task: string | null): Promise<void> {
  if (task === null)
    throw new DeckError('invalid_input', 'A blocking question with no task would block nothing.', 'Name its task.');
  if (frozenBundle(await context.records(), context.knowledge, task))
    throw new DeckError(
      'conflict',
      `${task} is finished, so nothing can block it.`,
      'Reopen it, or name another task.',
    );
}

import type { Context } from '@/lib/operations/context';
import { DeckError } from '@/lib/system/errors';

export function requireOwnCheckouts({ knowledge }: Context): void {
  if (!knowledge.location.hosted) return;
  throw new DeckError(
    'refused',
    'A team server has no checkouts, and runs no gate.',
    'Run "deck serve" or "deck discover" where the repositories are.',
  );
}

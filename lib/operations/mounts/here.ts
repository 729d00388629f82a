import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import type { Context } from '@/lib/operations/context';
import { DeckError } from '@/lib/system/errors';

export function requireCheckouts({ knowledge: { workspace } }: Context): void {
  requireDescriptor(workspace);
  if (!workspace.hosted) return;
  throw new DeckError('refused', 'A team server has no checkouts to mount into.', 'Run this where the agent works.');
}

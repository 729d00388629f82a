import path from 'node:path';
import type { Knowledge } from '@/lib/engine/knowledge';
import { findCheckout } from './find';
import { History } from './history';

/** The head of the checkout that holds the descriptor. */
export async function collectionCommit({ workspace, env }: Knowledge): Promise<string | null> {
  const collection = findCheckout(path.dirname(workspace.descriptor.file));
  return collection && new History(collection, env.vars).resolve('HEAD').catch(() => null);
}

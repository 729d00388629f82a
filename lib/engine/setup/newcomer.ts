import path from 'node:path';
import { discover } from '@/lib/engine/setup/import/layouts';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { findRoot, locate } from '@/lib/engine/workspace/location';
import type { Location } from '@/lib/engine/workspace/selection';
import { type Environment, userHome } from '@/lib/system/environment';
import { isDeckError } from '@/lib/system/errors';
import { realPath } from '@/lib/system/files';

/** The source of a root that is no workspace yet. */
export const NEWCOMER = 'the folder in which "deck serve" began a set-up';

/**
 * Where `deck serve` offers the guided set-up: repositories that belong to no workspace. Null anywhere else.
 * With `asked`, a workspace that is selected elsewhere does not count.
 */
export async function newcomerAt(env: Environment, asked: boolean): Promise<Location | null> {
  if (env.pinned || env.vars.DECK_COLLECTION || findRoot(env, null) || (!asked && hasWorkspace(env))) return null;
  const here = realPath(env.cwd);
  const top = findCheckout(here)?.top;
  const home = realPath(userHome(env));
  // A home under git is no product, and its `.deck` is the machine's own.
  const root = top && top !== home ? top : here;
  if (root === home) return null;
  const found = await discover({ root, vars: env.vars, collections: [], warnings: [] });
  return found.length > 0 ? { root, source: NEWCOMER, stateDir: path.join(root, '.deck'), selection: null } : null;
}

function hasWorkspace(env: Environment): boolean {
  try {
    return Boolean(locate(env));
  } catch (error) {
    return !isDeckError(error) || error.code !== 'no_workspace';
  }
}

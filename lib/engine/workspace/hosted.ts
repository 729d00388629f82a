import path from 'node:path';
import { type Environment, resolvePath } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { exists, foldersIn, isDirectory, isFile, isInside, realPath } from '@/lib/system/files';
import { unknownName } from '@/lib/system/nearest';
import { listOf } from '@/lib/system/words';
import { findCheckout } from './find-checkout';
import type { Location } from './selection';
import { deckHome, NO_SCOPE } from './selection';

/** Whether this call runs on a team server, or on its host: with a clone of the collection, and no product checkouts. */
export const isTeamServer = (env: Environment): boolean =>
  Boolean(env.pinned ? env.pinned.hosted : env.vars.DECK_COLLECTION);

/** A team server's root is its collection. Reads no descriptor, like `locate`. */
export function locateHosted(env: Environment, collection: string): Location {
  const root = realPath(resolvePath(env, env.cwd, collection));
  if (!isDirectory(path.join(root, '_workspaces'))) {
    const next = 'Clone the collection, and give --collection the folder that holds _workspaces.';
    throw new DeckError('no_workspace', `${root} is not a collection.`, next);
  }
  const clone = findCheckout(root)?.top;
  if (!clone) {
    const next = 'Commit the collection to a repository, and give --collection a clone of it.';
    throw new DeckError('no_workspace', `${root} is not in git, where a team server keeps every edit.`, next);
  }
  const workspace = chooseWorkspace(root, env.vars.DECK_WORKSPACE);
  const given = env.vars.DECK_STATE;
  const stateDir = realPath(given ? resolvePath(env, env.cwd, given) : path.join(deckHome(env), 'servers', workspace));
  if (isInside(clone, stateDir)) {
    const message = `The state folder ${stateDir} lies inside the clone, where its secrets could be committed.`;
    throw new DeckError('invalid_input', message, 'Choose a folder outside it with --state or DECK_STATE.');
  }
  return { root, source: '--collection', stateDir, selection: null, hosted: { workspace, clone } };
}

export function chooseWorkspace(root: string, asked: string | undefined): string {
  const dir = path.join(root, '_workspaces');
  const names = foldersIn(dir).filter((name) => isFile(path.join(dir, name, NO_SCOPE, 'workspace.yaml')));
  const [first] = names;
  if (!first) {
    const next = 'Commit the descriptor as _workspaces/NAME/default/workspace.yaml; "deck setup" writes one.';
    throw new DeckError('no_workspace', `The collection ${root} holds no descriptor.`, next);
  }
  if (asked && !names.includes(asked)) throw unknownName('workspace', asked, names);
  if (asked || names.length === 1) return asked || first;
  const message = `This collection has several workspaces: ${listOf(names)}.`;
  throw new DeckError('invalid_input', message, 'Name one with --workspace or DECK_WORKSPACE.');
}

/**
 * Where a descriptor's path leads on a team server. It is written from a laptop's root, as `packs/board.yaml`, and the
 * server has only what `packs` holds. So leading folders are dropped until the rest is in the clone. A path into a
 * product repository is never taken for the collection's file of the same name.
 */
export function hostedPath({ root, stateDir, hosted }: Location, given: string, repoPaths: readonly string[]): string {
  const parts = path.normalize(given).split(path.sep).filter(Boolean);
  const elsewhere = path.join(stateDir, NOT_HERE, ...parts.filter((part) => part !== '..'));
  const tails = parts.map((_, index) => parts.slice(index)).filter((tail) => !tail.includes('..'));
  const isProduct = repoPaths.some(
    (repo) => !isInside(repo, '.') && path.basename(repo) !== path.basename(root) && isInside(repo, given),
  );
  if (isProduct) return elsewhere;
  const bases = [root, hosted?.clone ?? root];
  const found = tails.flatMap((tail) => bases.map((base) => path.join(base, ...tail))).find(exists);
  // What deck has yet to write, such as a new board, lies one folder down.
  return found ?? (parts.length > 1 && !path.isAbsolute(given) ? path.join(root, ...(tails[1] ?? [])) : elsewhere);
}

/** A folder of the state that is never made. */
const NOT_HERE = 'not-on-this-server';

/** Whether `hostedPath` led to something that only a laptop has. */
export const isOffServer = ({ stateDir, hosted }: Location, file: string): boolean =>
  Boolean(hosted) && isInside(path.join(stateDir, NOT_HERE), file);

/** The server's own collection stands for the one of its name, else for the first. Others are cloned beside it. */
export function hostedCollections({ root, hosted }: Location, listed: readonly string[]): string[] {
  const names = listed.map((given) => path.basename(given));
  const own = Math.max(names.indexOf(path.basename(root)), 0);
  const beside = path.dirname(hosted?.clone ?? root);
  return names.length === 0 ? [root] : names.map((name, index) => (index === own ? root : path.join(beside, name)));
}

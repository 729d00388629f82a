import path from 'node:path';
import { type Environment, resolvePath, splitPaths } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { ancestorsOf, exists, foldersIn, isDirectory, isFile, isInside, realPath } from '@/lib/system/files';
import { unknownName } from '@/lib/system/nearest';
import type { Problem } from '@/lib/system/problems';
import { listOf } from '@/lib/system/words';
import { readYaml } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';
import { findCheckout } from './find-checkout';
import { readDetect } from './pack-detect';
import { machineSchema } from './schema';
import type { Location, Root } from './selection';
import { deckHome, NO_SCOPE, namedStateDir, readSelection, type Selection } from './selection';

/** The root and its state folder. Reads no descriptor, so it works while that is broken. */
export function locate(env: Environment): Location {
  if (env.pinned) return env.pinned;
  if (env.vars.DECK_COLLECTION) return locateHosted(env, env.vars.DECK_COLLECTION);
  const selection = readSelection(env);
  const found = findRoot(env, selection);
  if (!found) {
    const next = 'Run "deck setup" in the folder that holds your repositories, or set DECK_ROOT.';
    throw new DeckError('no_workspace', `No deck workspace was found from ${env.cwd}.`, next);
  }
  return locateAt(env, found, selection);
}

export function locateAt(env: Environment, found: Root, selection: Selection | null): Location {
  const local = path.join(found.root, '.deck');
  if (!selection) return { ...found, stateDir: local, selection };
  const named = namedStateDir(env, selection.workspace);
  if (!isFile(path.join(named, 'machine.yaml'))) return { ...found, stateDir: local, selection };
  const owner = rootOfNamed(env, selection.workspace);
  if (owner === null || owner === found.root) return { ...found, stateDir: named, selection };
  return { ...found, stateDir: local, selection: null };
}

/** The root that a named workspace has on this machine. */
function rootOfNamed(env: Environment, name: string): string | null {
  const dir = namedStateDir(env, name);
  const { root } = parseFile(readYaml(path.join(dir, 'machine.yaml')), machineSchema.pick({ root: true }), []);
  return root ? realPath(resolvePath(env, dir, root)) : null;
}

/** The workspaces that were set up on this machine, and the root of each. */
export function namedWorkspaces(env: Environment): Map<string, string> {
  const roots = foldersIn(path.join(deckHome(env), 'workspaces')).map(
    (name) => [name, rootOfNamed(env, name)] as const,
  );
  return new Map(roots.flatMap(([name, root]) => (root ? [[name, root]] : [])));
}

/** The selection outranks the current folder, which surprises someone who stands in another workspace. */
export function otherWorkspaceWarnings(env: Environment, { root, selection }: Location): Problem[] {
  const here = realPath(env.cwd);
  if (!selection || env.vars.DECK_ROOT || isInside(root, here)) return [];
  const [name] = [...namedWorkspaces(env)].find(([, dir]) => isInside(dir, here)) ?? [];
  if (!name) return [];
  const message = `This folder belongs to "${name}", but the answer is about the selected workspace, "${selection.workspace}".`;
  return [{ message, next: `To switch, run "deck scope select ${name}/${NO_SCOPE}".` }];
}

/** `setup` and `init` pass no selection: they are about the folder at hand. */
export function findRoot(env: Environment, selection: Selection | null): Root | null {
  const fromVariable = (name: string): Root | null => {
    const value = env.vars[name];
    return value ? requireRootDir(resolvePath(env, env.cwd, value), `$${name}`) : null;
  };
  const fromSelection = (): Root | null => {
    const root = selection && rootOfNamed(env, selection.workspace);
    return root
      ? requireRootDir(root, `the selected workspace "${selection.workspace}"`, adviceAfterMove(selection.workspace))
      : null;
  };
  return (
    fromVariable('DECK_ROOT') ??
    findRootAbove(env, ['.deck/workspace.yaml', '.deck/toggles.yaml']) ??
    fromSelection() ??
    findRootAbove(env, markers(env)) ??
    fromVariable('CLAUDE_PLUGIN_OPTION_WORKSPACE_ROOT')
  );
}

export const adviceAfterMove = (name: string): string =>
  `If it has moved, run "deck setup --workspace ${name} --force --packs-root DIR" in its new place, which keeps its records.`;

const POINT_AT_ROOT = 'Point it at the folder that holds your repositories, or run "deck setup" there.';

function requireRootDir(dir: string, source: string, next = POINT_AT_ROOT): Root {
  if (isDirectory(dir)) return { root: realPath(dir), source };
  throw new DeckError('no_workspace', `The root ${dir}, from ${source}, is not a folder.`, next);
}

function findRootAbove(env: Environment, names: readonly string[]): Root | null {
  // A linked worktree may lie anywhere; it belongs to the workspace of its main checkout.
  const main = findCheckout(env.cwd)?.mainTop;
  for (const dir of [...ancestorsOf(env.cwd), ...(main ? ancestorsOf(main) : [])]) {
    const name = names.find((candidate) => exists(path.join(dir, candidate)));
    if (name) return { root: realPath(dir), source: path.join(dir, name) };
  }
  return null;
}

function markers(env: Environment): string[] {
  const packs = splitPaths(env.vars.DECK_PACKS).map((dir) => resolvePath(env, env.cwd, dir));
  return [...splitPaths(env.vars.DECK_MARKERS), ...packs.flatMap((dir) => readDetect(dir, []).markers)];
}

/** Whether this call runs on a team server, or on its host: with a clone of the collection, and no product checkouts. */
export const isTeamServer = (env: Environment): boolean =>
  Boolean(env.pinned ? env.pinned.hosted : env.vars.DECK_COLLECTION);

/** A team server's root is its collection. Reads no descriptor, like `locate`. */
function locateHosted(env: Environment, collection: string): Location {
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

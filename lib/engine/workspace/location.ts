import path from 'node:path';
import { type Environment, resolvePath, splitPaths } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { ancestorsOf, exists, foldersIn, isDirectory, isFile, isInside, realPath } from '@/lib/system/files';
import type { Problem } from '@/lib/system/problems';
import { readYaml } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';
import { findCheckout } from './find-checkout';
import { locateHosted } from './hosted';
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
export function standsElsewhere(env: Environment, { root, selection }: Location): Problem[] {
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
    return value ? existing(resolvePath(env, env.cwd, value), `$${name}`) : null;
  };
  const fromSelection = (): Root | null => {
    const root = selection && rootOfNamed(env, selection.workspace);
    return root
      ? existing(root, `the selected workspace "${selection.workspace}"`, afterMove(selection.workspace))
      : null;
  };
  return (
    fromVariable('DECK_ROOT') ??
    upward(env, ['.deck/workspace.yaml', '.deck/toggles.yaml']) ??
    fromSelection() ??
    upward(env, markers(env)) ??
    fromVariable('CLAUDE_PLUGIN_OPTION_WORKSPACE_ROOT')
  );
}

export const afterMove = (name: string): string =>
  `If it has moved, run "deck setup --workspace ${name} --force --packs-root DIR" in its new place, which keeps its records.`;

const POINT_AT_ROOT = 'Point it at the folder that holds your repositories, or run "deck setup" there.';

function existing(dir: string, source: string, next = POINT_AT_ROOT): Root {
  if (isDirectory(dir)) return { root: realPath(dir), source };
  throw new DeckError('no_workspace', `The root ${dir}, from ${source}, is not a folder.`, next);
}

function upward(env: Environment, names: readonly string[]): Root | null {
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

import { accessSync, constants } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { isFile } from './files';

export type Variables = Readonly<Record<string, string | undefined>>;

/** Where a call is made from. Passed around, because one server answers many calls at once. */
export interface Environment {
  cwd: string;
  vars: Variables;
  /** A scope asked for by name, as `--scope` does. */
  scope?: string | undefined;
  /** A workspace that was found earlier. A server stays with it, whatever is set up or selected later. */
  pinned?: {
    root: string;
    source: string;
    stateDir: string;
    selection: { workspace: string; scope: string } | null;
    hosted?: { workspace: string; clone: string };
  };
}

export const userHome = (env: Environment): string => env.vars.HOME || homedir();

/** Expands `~`, and starts a relative path at `base`. */
export function resolvePath(env: Environment, base: string, given: string): string {
  return given === '~' || given.startsWith('~/') ? path.join(userHome(env), given.slice(1)) : path.resolve(base, given);
}

export const splitPaths = (text: string | undefined): string[] => (text ?? '').split(':').filter(Boolean);

/** Whether a shell would find the program. Nothing is run. */
export function isOnPath(name: string, { cwd, vars }: Environment): boolean {
  return splitPaths(vars.PATH).some((dir) => isExecutable(path.resolve(/* turbopackIgnore: true */ cwd, dir, name)));
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return isFile(file);
  } catch {
    return false;
  }
}

import { accessSync, constants } from 'node:fs';
import path from 'node:path';
import { type Environment, splitPaths } from './environment';
import { isFile } from './files';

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

// The staged checkout that a step runs in.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { tryTool } from './script';

export function isInCheckout(file: string): boolean {
  const top = tryTool('git', ['rev-parse', '--show-toplevel']).stdout.trim() || '.';
  return path.relative(top, file).split(path.sep)[0] !== '..';
}

/** Runs a tool that would update some files, and leaves them as they were. */
export function leavingUnchanged<Result>(files: readonly string[], run: () => Result): Result {
  const before = files.map((file) => ({ file, bytes: existsSync(file) ? readFileSync(file) : null }));
  try {
    return run();
  } finally {
    for (const { file, bytes } of before) {
      if (!bytes) rmSync(file, { force: true });
      else if (!bytes.equals(readFileSync(file))) writeFileSync(file, bytes);
    }
  }
}

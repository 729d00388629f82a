import { copyFileSync, cpSync, linkSync, readdirSync, renameSync, rmdirSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { errnoOf } from './errors';

/** Moves a file or a folder, also to another disk. A folder that is there already gets the content, so a move can be resumed. */
export function moveInto(from: string, to: string): void {
  if (statSync(to, { throwIfNoEntry: false })?.isDirectory()) {
    for (const name of readdirSync(from)) moveInto(path.join(from, name), path.join(to, name));
    rmdirSync(from);
    return;
  }
  try {
    renameSync(from, to);
  } catch (error) {
    if (errnoOf(error) !== 'EXDEV') throw error;
    const part = `${to}.part`;
    cpSync(from, part, { recursive: true, preserveTimestamps: true });
    renameSync(part, to);
    rmSync(from, { recursive: true });
  }
}

/** Gives a file a second name, so that its bytes are stored once. A disk that cannot do that gets a copy. */
export function linkOrCopy(file: string, name: string): void {
  // Writing to the old name would change the file that it shares its bytes with.
  rmSync(name, { force: true });
  try {
    linkSync(file, name);
  } catch {
    copyFileSync(file, name);
  }
}

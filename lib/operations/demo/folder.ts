import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { DeckError } from '@/lib/system/errors';
import { isDirectory, isFile, readText } from '@/lib/system/files';
import { VERSION } from '@/lib/system/package';
import { isAlive } from '@/lib/system/processes';

const finishedMark = (dir: string): string => path.join(dir, '.deck', 'demo.json');
/** Holds the pid of the command that is making the demo. */
const unfinishedMark = (dir: string): string => path.join(dir, '.deck', 'demo.pid');

export const holdsDemo = (dir: string): boolean => isFile(finishedMark(dir));

/**
 * Has `fill` put `names` into an empty folder, and takes them out again if it fails.
 * In place and not by renaming a temporary folder, because the records name their paths.
 */
export async function fillFolder(dir: string, names: readonly string[], fill: () => Promise<void>): Promise<void> {
  // A mount puts the workspace's own rules into .claude.
  const own = [...names, '.deck', '.claude'];
  const clear = (): void => {
    for (const name of own) rmSync(path.join(dir, name), { recursive: true, force: true, maxRetries: 3 });
  };
  requireEmptyFolder(dir, own);
  clear();
  const firstMade = mkdirSync(dir, { recursive: true });
  mkdirSync(path.join(dir, '.deck'));
  writeFileSync(unfinishedMark(dir), String(process.pid));
  try {
    await fill();
  } catch (error) {
    clear();
    if (firstMade) removeEmpty(dir, firstMade);
    throw error;
  }
  writeFileSync(finishedMark(dir), `${JSON.stringify({ made_by: VERSION })}\n`);
  rmSync(unfinishedMark(dir));
}

/** Free means absent, empty, or holding only what a killed `deck demo` left. */
function requireEmptyFolder(dir: string, own: readonly string[]): void {
  if (!existsSync(dir)) return;
  const refuse = (message: string, next = 'Name a new or empty folder: "deck demo DIR".'): never => {
    throw new DeckError('refused', message, next);
  };
  if (!isDirectory(dir)) refuse(`${dir} is not a folder.`);
  const maker = readText(unfinishedMark(dir));
  if (maker && isAlive(Number(maker))) refuse(`Process ${maker} is making the demo in ${dir}.`, 'Wait for it to end.');
  if (readdirSync(dir).some((name) => maker === null || !own.includes(name))) refuse(`${dir} is not empty.`);
}

function removeEmpty(dir: string, top: string): void {
  if (readdirSync(dir).length > 0) return;
  rmSync(dir, { recursive: true });
  if (dir !== top) removeEmpty(path.dirname(dir), top);
}

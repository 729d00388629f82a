// What goes to the stage from the disk, and not from a commit.
import { constants, type Dirent, lstatSync, readdirSync } from 'node:fs';
import { cp, mkdir, rename } from 'node:fs/promises';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { exists, isInside, realPath } from '@/lib/system/files';
import { LIMITS } from '@/lib/system/limits';
import { digest } from '@/lib/system/names';
import type { StageLocator } from './locator';
import { removeFolder } from './slots';

const entriesOf = (dir: string): Dirent[] => (exists(dir) ? readdirSync(dir, { withFileTypes: true }) : []);

/** Makes `to` what `from` is, also where that is gone. The copy gets a new time, which build tools go by. */
export async function mirror(from: string, to: string): Promise<void> {
  await removeFolder(to);
  if (!lstatSync(from, { throwIfNoEntry: false })) return;
  await mkdir(path.dirname(to), { recursive: true });
  const filter = (file: string): boolean => path.basename(file) !== '.git';
  await cp(from, to, { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE, filter });
}

/**
 * Leaves only the wanted checkouts in a layout. Any other is moved to `unused`, where no gate finds its old content
 * and its install stays for a later run.
 */
export async function arrangeCheckouts(tree: string, unused: string, wanted: readonly string[]): Promise<void> {
  const placeOf = (top: string): string => path.join(unused, digest(top));
  const outermost = wanted.filter((top) => !wanted.some((other) => other !== top && isInside(other, top)));
  const clear = async (dir: string): Promise<void> => {
    for (const entry of entriesOf(dir)) {
      const file = path.join(dir, entry.name);
      if (outermost.includes(file)) continue;
      if (entry.isDirectory() && exists(path.join(file, '.git'))) {
        await removeFolder(placeOf(file));
        await rename(file, placeOf(file));
      } else if (entry.isDirectory()) await clear(file);
      if (!outermost.some((top) => isInside(file, top))) await removeFolder(file);
    }
  };
  await mkdir(unused, { recursive: true });
  await clear(tree);
  for (const top of wanted.toSorted()) {
    if (exists(top) || !exists(placeOf(top))) continue;
    await mkdir(path.dirname(top), { recursive: true });
    await rename(placeOf(top), top);
  }
}

/**
 * Copies what lies in the root beside the repositories, such as scripts and the collection. Not a link: a script finds
 * the repositories from its own place, and would then read and write a person's checkouts.
 */
export async function copyLooseFiles(
  workspace: Workspace,
  locator: StageLocator,
  tops: readonly string[],
): Promise<void> {
  const root = realPath(workspace.root);
  await mkdir(locator.root, { recursive: true });
  if (tops.some((top) => isInside(top, root))) return;
  const packs = [...workspace.packsRoots, ...workspace.namedPacks]
    .map(realPath)
    .filter((pack) => !isInside(realPath(workspace.stateDir), pack));
  const copyFrom = async (dir: string): Promise<void> => {
    for (const { name } of entriesOf(dir)) {
      const file = path.join(dir, name);
      const isPack = packs.some((pack) => isInside(file, pack));
      if (
        tops.includes(file) ||
        isInside(file, locator.tree) ||
        (!isPack && (name.startsWith('.') || name === 'node_modules'))
      )
        continue;
      if (tops.some((top) => isInside(file, top)) || (isPack && !packs.includes(file))) await copyFrom(file);
      else if (isPack || isSmall(file)) await mirror(file, locator.staged(file));
    }
  };
  await copyFrom(root);
}

/** A checkout or a worktree never is. */
function isSmall(start: string): boolean {
  const [files, total] = [[start], { bytes: 0 }];
  try {
    for (const file of files) {
      const stats = lstatSync(file);
      total.bytes += stats.size;
      if (stats.isDirectory()) files.push(...readdirSync(file).map((name) => path.join(file, name)));
      else if (!stats.isFile() && !stats.isSymbolicLink()) return false;
      if (
        path.basename(file) === '.git' ||
        files.length > LIMITS.stagedLooseFiles ||
        total.bytes > LIMITS.stagedLooseBytes
      )
        return false;
    }
    return true;
  } catch {
    return false;
  }
}

/** The files that globs of `carry` name, by path from the root. */
export function filesMatching(root: string, globs: readonly string[]): string[] {
  if (globs.length === 0) return [];
  const ignore = globs.some((glob) => glob.includes('node_modules')) ? [] : ['**/node_modules/**'];
  return globSync(globs, { cwd: root, dot: true, ignore: ['**/.git/**', ...ignore] }).sort();
}

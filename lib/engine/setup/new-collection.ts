import { rmSync } from 'node:fs';
import path from 'node:path';
import { gitCommand } from '@/lib/engine/change/working-copy';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { type Environment, userHome } from '@/lib/system/environment';
import { isDeckError } from '@/lib/system/errors';
import { applyFiles, type PlannedFile } from '@/lib/system/file-plan';
import { exists, foldersIn, isInside, realPath } from '@/lib/system/files';
import { git } from '@/lib/system/git';
import type { Problem } from '@/lib/system/problems';

const COLLECTION_FILE = /^(.*)\/(?:_workspaces|_repos)\//;
const FALLBACK_AUTHOR = { 'user.name': 'deck', 'user.email': 'deck@deck.invalid' };

/**
 * Writes the files of a set-up. A collection that they start outside any checkout becomes a git repository, because
 * only a commit tells the team's checks from a task's edits. Returns that repository's folder.
 */
export async function applySetup(
  env: Environment,
  files: readonly PlannedFile[],
  warnings: Problem[],
): Promise<string | null> {
  const dir = files.flatMap(({ file, change }) => (change === 'created' && COLLECTION_FILE.exec(file)?.[1]) || [])[0];
  const folders = dir === undefined ? [] : foldersIn(dir);
  const isNew = dir !== undefined && !folders.includes('_workspaces') && !folders.includes('_repos');
  const needsGit = isNew && !findCheckout(dir);
  await applyFiles(files);
  if (isNew && !needsGit) {
    const commit = gitCommand(dir, ['add', '--all', '.'], ['commit', '--message', 'Start the collection', '.']);
    warnings.push({
      message: 'The new collection lies in a checkout, and is not committed.',
      next: `Run "${commit}".`,
      source: { file: dir },
    });
  }
  if (!needsGit) return null;

  const notInGit = (why: string, next: string): null => {
    warnings.push({ message: `The new collection is not in git: ${why}`, next, source: { file: dir } });
    return null;
  };
  // A repository there would take in the checkouts, or all else that a person keeps beside it.
  const holdsMore = folders.some((name) => name !== 'scripts' && name !== 'docs') || exists(path.join(dir, '.deck'));
  if (holdsMore || realPath(dir) === realPath(userHome(env)))
    return notInGit('its folder holds other things too.', 'Give it a folder of its own, and run "git init" there.');
  try {
    await commitFirst(
      env,
      dir,
      files.map(({ file }) => file).filter((file) => isInside(dir, file)),
    );
    return dir;
  } catch (error) {
    if (!isDeckError(error)) throw error;
    rmSync(path.join(dir, '.git'), { recursive: true, force: true });
    return notInGit(error.message, 'Run "git init" there, and commit its files.');
  }
}

async function commitFirst({ vars }: Environment, cwd: string, files: readonly string[]): Promise<void> {
  await git(['init', '--quiet', '--initial-branch=main'], { cwd, vars });
  const settings = ['commit.gpgSign=false', 'core.hooksPath=/dev/null'];
  for (const [key, value] of Object.entries(FALLBACK_AUTHOR))
    if (!(await git(['config', key], { cwd, vars, answers: [1] })).trim()) settings.push(`${key}=${value}`);
  const input = files.map((file) => path.relative(cwd, file)).join('\0');
  await git(['--literal-pathspecs', 'add', '--force', '--pathspec-from-file=-', '--pathspec-file-nul'], {
    cwd,
    vars,
    input,
  });
  const commit = ['commit', '--quiet', '--message', 'Start the collection'];
  await git([...settings.flatMap((setting) => ['-c', setting]), ...commit], { cwd, vars });
}

/** The command that commits a plan's files in the collection. Null where none lies in one that git has. */
export function commitCommandFor({ packsRoots }: Workspace, files: readonly PlannedFile[]): string | null {
  const dir = packsRoots.find((each) => files.some(({ file }) => isInside(each, file)));
  if (!dir || !findCheckout(dir)) return null;
  return gitCommand(dir, ['add', '--all', '.'], ['commit', '--message', 'Add what the manifests show', '.']);
}

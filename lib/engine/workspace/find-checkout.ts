import path from 'node:path';
import { ancestorsOf, exists, isFile, namesIn, readText, realPath } from '@/lib/system/files';

export interface Checkout {
  top: string;
  gitDir: string;
  /** Shared by a checkout and all its linked worktrees. */
  commonDir: string;
  /** For a linked worktree, the top of the checkout it was made from. */
  mainTop: string | null;
}

/** The git checkout that holds a folder. Reads only files: a process for each of 1,000 units would take seconds. */
export function findCheckout(dir: string): Checkout | null {
  const top = ancestorsOf(realPath(dir)).find((above) => exists(path.join(above, '.git')));
  if (!top) return null;
  const dotGit = path.join(top, '.git');
  const pointer = isFile(dotGit) ? readText(dotGit)?.match(/^gitdir: (.+)$/m)?.[1] : undefined;
  const gitDir = realPath(pointer ? path.resolve(top, pointer.trim()) : dotGit);
  const common = readText(path.join(gitDir, 'commondir'))?.trim();
  if (!common) return { top, gitDir, commonDir: gitDir, mainTop: null };
  const commonDir = realPath(path.resolve(gitDir, common));
  return { top, gitDir, commonDir, mainTop: path.dirname(commonDir) };
}

export const hasWorktrees = ({ commonDir }: Checkout): boolean => namesIn(path.join(commonDir, 'worktrees')).length > 0;

import path from 'node:path';
import { detect } from 'package-manager-detector/detect';
import { isFile, readText } from '@/lib/system/files';

/** Yarn 2 and later have little in common with Yarn 1, and go by their makers' name for them. */
export type ManagerId = 'npm' | 'pnpm' | 'yarn' | 'berry' | 'bun';

export const programOf = (manager: ManagerId): string => (manager === 'berry' ? 'yarn' : manager);

/** By the files of the root alone: a package that a workspace above it does not list is installed by itself. */
export async function managerOf(root: string): Promise<ManagerId> {
  const found = await detect({ cwd: root, stopDir: root });
  const name = found?.name ?? (isFile(path.join(root, '.yarnrc.yml')) ? 'yarn' : 'npm');
  if (name !== 'yarn') return name === 'pnpm' || name === 'bun' ? name : 'npm';
  if (found?.version) return found.agent === 'yarn@berry' ? 'berry' : 'yarn';
  const hasNewLock = /^__metadata:/m.test(readText(path.join(root, 'yarn.lock')) ?? '');
  return hasNewLock || isFile(path.join(root, '.yarnrc.yml')) ? 'berry' : 'yarn';
}

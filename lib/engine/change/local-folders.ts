import path from 'node:path';
import type { Knowledge } from '@/lib/engine/knowledge';
import { recordsDir } from '@/lib/engine/workspace/records-dir';
import { userHome } from '@/lib/system/environment';
import { isInside } from '@/lib/system/files';
import { packagePath } from '@/lib/system/package';
import { unique } from '@/lib/system/words';

/** The folders that this machine's paths start with. What leaves the team has them taken off. */
export function localFolders({ env, location, workspace }: Knowledge): string[] {
  const { root, stateDir, hosted } = location;
  const named = [
    ...workspace.packsRoots,
    ...workspace.paths.values(),
    ...[...workspace.repos.values()].flatMap(({ dir }) => dir ?? []),
  ];
  const outside = [...named, stateDir, recordsDir(stateDir)].filter((dir) => !isInside(root, dir));
  const folders = [
    root,
    hosted?.clone ?? root,
    packagePath(),
    userHome(env),
    ...outside.map((dir) => path.dirname(dir)),
  ];
  return unique(folders).filter((dir) => dir !== path.sep);
}

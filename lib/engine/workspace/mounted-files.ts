import path from 'node:path';
import * as z from 'zod';
import { exists, isInside, namesIn, readJson } from '@/lib/system/files';
import type { Location } from './selection';

type WorkspaceDirs = Pick<Location, 'root' | 'stateDir'>;
/** Where a path that a mount noted is now. */
export type PathMove = (file: string) => string;

const manifestSchema = z
  .object({ root: z.string().nullish(), entries: z.array(z.object({ path: z.string() })) })
  .catch({ entries: [] });

/** The manifests of what is mounted now. */
export function mountManifests(stateDir: string): string[] {
  const dir = path.join(stateDir, 'mounts');
  return namesIn(dir).flatMap((name) => (name.endsWith('.json') ? [path.join(dir, name)] : []));
}

/** Follows a workspace that was moved or copied since its root was `from`. Null when it was neither. */
export function moveOfRoot(from: string | null | undefined, { root, stateDir }: WorkspaceDirs): PathMove | null {
  // A state folder outside the root may be pointed at another clone, while the files stay in the first.
  if (!from || from === root || (exists(from) && !isInside(root, stateDir))) return null;
  return (file) => {
    const moved = path.resolve(root, path.relative(from, file));
    // What lay beside the root may have come along, or stayed.
    return isInside(from, file) || exists(path.dirname(moved)) ? moved : file;
  };
}

export function mountedFiles(home: WorkspaceDirs): Set<string> {
  return new Set(
    mountManifests(home.stateDir).flatMap((file) => {
      const { root, entries } = manifestSchema.parse(readJson(file));
      const move = moveOfRoot(root, home);
      return entries.map((entry) => move?.(entry.path) ?? path.resolve(home.root, entry.path));
    }),
  );
}

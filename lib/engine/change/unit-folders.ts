import path from 'node:path';
import { unitsOfFolder } from '@/lib/engine/ecosystems/dependencies';
import type { Knowledge } from '@/lib/engine/knowledge';
import { isInside, realPath } from '@/lib/system/files';
import { unique } from '@/lib/system/words';
import type { SourceReading } from './manifests';
import type { WorkspaceReport } from './report';
import { type Source, treeOf } from './sources';

export type UnitFolders = Pick<WorkspaceReport, 'removed_units' | 'unlisted_packages'>;

/** Where a task's monorepo no longer fits the descriptor. No gate would run in either place. */
export async function unitFoldersOf(
  { env, workspace }: Knowledge,
  sources: readonly Source[],
  readings: readonly SourceReading[],
): Promise<UnitFolders> {
  const removedIn = async (source: Source): Promise<string[]> => {
    if (!source.onBase) return [];
    const root = realPath(workspace.root);
    const inside = [...workspace.repos.values()].flatMap(({ name, dir }) => {
      const folder = dir && path.resolve(root, path.relative(workspace.root, dir));
      return folder && isInside(source.registeredTop, folder)
        ? [{ name, prefix: path.relative(source.registeredTop, folder) }]
        : [];
    });
    if (inside.every(({ prefix }) => prefix === '')) return [];
    const [now, before] = await Promise.all([treeOf(env, source), treeOf(env, source.onBase)]);
    const has = ({ files }: typeof now, prefix: string): boolean => files.some((file) => file.startsWith(`${prefix}/`));
    return inside.filter(({ prefix }) => !has(now, prefix) && has(before, prefix)).map(({ name }) => name);
  };
  const unlisted = readings.flatMap(({ source, units, packages, onBase = packages }) =>
    packages
      .filter(({ dir }) => unitsOfFolder(units, dir).length === 0 && !onBase.some((other) => other.dir === dir))
      .map(({ dir }) => path.relative(realPath(workspace.root), path.join(source.registeredTop, dir))),
  );
  // A checkout that cannot be read is reported with its manifests.
  const removed = await Promise.all(sources.map((source) => removedIn(source).catch(() => [])));
  return { removed_units: removed.flat(), unlisted_packages: unique(unlisted) };
}

import path from 'node:path';
import { readDetect } from '@/lib/engine/workspace/pack-detect';
import { ALL, NO_SCOPE } from '@/lib/engine/workspace/selection';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { DeckError } from '@/lib/system/errors';
import { foldersIn, isDirectory } from '@/lib/system/files';
import type { Problem } from '@/lib/system/problems';
import { listOf } from '@/lib/system/words';
import type { PackPlace } from './pack';

const OLD_SHARED_NAMES = ['_workspace', '_all', '_shared', '_common'];

/** Says why a `packs_root` adds nothing, or null when it is a collection. The older flat shape is refused. */
export function checkCollection(workspace: Pick<Workspace, 'name'>, root: string): Problem | null {
  const source = { file: root };
  if (!isDirectory(root)) {
    return { message: 'This collection does not exist.', next: 'Clone it, or correct "packs_root".', source };
  }
  if (['_workspaces', '_repos'].some((name) => isDirectory(path.join(root, name)))) return null;
  const moves = flatPacks(root).map((pack) => `${pack} → ${newPlace(workspace, root, pack)}`);
  if (moves.length > 0) {
    const next = `Move each pack to its new place:\n    ${moves.join('\n    ')}`;
    throw new DeckError('invalid_file', 'This collection has the older, flat shape.', next, source);
  }
  const next = 'Point "packs_root" at the folder that holds them, or run "deck pack new".';
  return { message: 'This is no collection: it has neither _workspaces nor _repos.', next, source };
}

function flatPacks(root: string): string[] {
  const isPack = (name: string): boolean => isDirectory(path.join(root, name, 'config'));
  return foldersIn(root).flatMap((name) =>
    isPack(name)
      ? [name]
      : foldersIn(path.join(root, name))
          .map((inner) => `${name}/${inner}`)
          .filter(isPack),
  );
}

function newPlace(workspace: Pick<Workspace, 'name'>, root: string, pack: string): string {
  const { scope } = readDetect(path.join(root, pack), []);
  if (scope) return `_workspaces/${workspace.name ?? ALL}/${scope}`;
  return OLD_SHARED_NAMES.includes(path.basename(pack)) ? `_workspaces/${ALL}/${NO_SCOPE}` : `_repos/${pack}`;
}

/** Every layer for this workspace, weakest first, whatever scope it waits for. */
export function layerPacks({ name, packsRoots }: Workspace): PackPlace[] {
  return (name && name !== ALL ? [ALL, name] : [ALL]).flatMap((owner) => {
    const layers = packsRoots.flatMap((root) => {
      const dir = path.join(root, '_workspaces', owner);
      return foldersIn(dir).map((scope): PackPlace => {
        const waitsFor = scope === NO_SCOPE ? null : scope;
        return { name: `${owner}/${scope}`, dir: path.join(dir, scope), kind: 'layer', scope: waitsFor, repo: null };
      });
    });
    return [...layers.filter(({ scope }) => scope === null), ...layers.filter(({ scope }) => scope !== null)];
  });
}

/** The packs under `_repos` that belong to a registered repository, sorted by path. */
export function repositoryPacks(workspace: Pick<Workspace, 'repos' | 'packsRoots'>): PackPlace[] {
  const ownerOf = ownerFinder(workspace);
  const claims = new Map<string, PackPlace>();
  const claim = (dir: string, ...names: string[]): boolean => {
    const repo = ownerOf(dir, names);
    if (!repo) return false;
    const rival = claims.get(repo);
    if (rival && rival.dir !== dir) {
      const message = `Two packs claim the repository ${repo}: this one and ${rival.dir}.`;
      throw new DeckError('conflict', message, 'Merge them into one, or rename one folder.', { file: dir });
    }
    claims.set(repo, { name: path.basename(dir), dir, kind: 'repository', scope: null, repo });
    return true;
  };
  for (const reposDir of workspace.packsRoots.map((root) => path.join(root, '_repos'))) {
    for (const outer of foldersIn(reposDir)) {
      const dir = path.join(reposDir, outer);
      const isPack = PACK_PARTS.some((part) => isDirectory(path.join(dir, part)));
      const members = isPack
        ? []
        : foldersIn(dir).filter((name) => claim(path.join(dir, name), `${outer}/${name}`, name));
      if (members.length === 0) claim(dir, outer);
    }
  }
  return [...claims.values()].sort((a, b) => (a.dir < b.dir ? -1 : 1));
}

// A folder with one of these is a pack, not a group of packs.
const PACK_PARTS = ['config', '.claude-plugin', 'rules'];

/** A folder's name is a registry key, or else the last segment of one repository's path. */
function ownerFinder({ repos }: Pick<Workspace, 'repos'>): (dir: string, names: string[]) => string | undefined {
  const bySegment = new Map<string, string[]>();
  for (const { name, dir } of repos.values()) {
    const segment = dir?.slice(dir.lastIndexOf(path.sep) + 1);
    if (segment) bySegment.set(segment, [...(bySegment.get(segment) ?? []), name]);
  }
  return (dir, names) => {
    const key = names.find((name) => repos.has(name));
    const owners = key ? [key] : (bySegment.get(path.basename(dir)) ?? []);
    if (owners.length < 2) return owners[0];
    const message = `This pack could belong to ${listOf(owners)}.`;
    throw new DeckError('conflict', message, "Name the folder after one repository's key.", { file: dir });
  };
}

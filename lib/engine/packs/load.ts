import path from 'node:path';
import type { Knowledge } from '@/lib/engine/knowledge';
import type { Detect } from '@/lib/engine/workspace/pack-detect';
import { configFile, readDetect } from '@/lib/engine/workspace/pack-detect';
import { ALL, NO_SCOPE } from '@/lib/engine/workspace/selection';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { DeckError } from '@/lib/system/errors';
import { foldersIn, isDirectory, realPath } from '@/lib/system/files';
import { suggestName } from '@/lib/system/nearest';
import { isShipped } from '@/lib/system/package';
import type { Problem } from '@/lib/system/problems';
import { groupBy, listOf } from '@/lib/system/words';
import { readYaml } from '@/lib/system/yaml-read';

export interface Pack {
  /** `<workspace>/<scope>` for a layer, else the folder's name. */
  name: string;
  dir: string;
  kind: 'named' | 'layer' | 'repository';
  /** The scope that it waits for. */
  scope: string | null;
  /** The repository that it belongs to. */
  repo: string | null;
  detect: Detect;
}

/** A pack whose files are not read yet. */
type PackFolder = Omit<Pack, 'detect'>;

export const publishedDir = (packDir: string): string => path.join(packDir, 'consultations');

export interface PackSet {
  /** In merge order: later is stronger. */
  packs: Pack[];
  /** Waiting for a scope that is not active. */
  dormant: Pack[];
  problems: Problem[];
  /** The problems that may hide gates: a collection or a pack that is not there. */
  missing: Problem[];
}

/** Use as `knowledge.part(readPacks)`. */
export function readPacks({ workspace, warnings }: Knowledge): PackSet {
  const missing = workspace.packsRoots.flatMap((root) => checkCollection(workspace, root) ?? []);
  const open = (folder: PackFolder): Pack => ({ ...folder, detect: readDetect(folder.dir, warnings) });
  const named = workspace.namedPacks.flatMap((dir): Pack[] => {
    if (!isDirectory(dir)) {
      missing.push({
        message: 'This pack does not exist.',
        next: 'Clone it, or correct "packs".',
        source: { file: dir },
      });
      return [];
    }
    const pack = open({ name: path.basename(dir), dir, kind: 'named', scope: null, repo: null });
    return [{ ...pack, scope: pack.detect.scope ?? null }];
  });
  const all = withoutRepeats([
    ...named.filter(({ scope }) => scope === null),
    ...layerPacks(workspace).map(open),
    ...named.filter(({ scope }) => scope !== null),
    ...repositoryPacks(workspace).map(open),
  ]);
  const isActive = ({ scope }: Pack): boolean => scope === null || scope === workspace.activeScope?.name;
  const { packs, problems } = requiredFirst(all.filter(isActive));
  return { packs, dormant: all.filter((pack) => !isActive(pack)), problems: [...missing, ...problems], missing };
}

function withoutRepeats(packs: Pack[]): Pack[] {
  const first = new Map<string, Pack>();
  for (const pack of packs) {
    const real = realPath(pack.dir);
    if (!first.has(real)) first.set(real, pack);
  }
  return [...first.values()];
}

/** Repeatedly takes the earliest pack whose required packs are placed. */
function requiredFirst(given: readonly Pack[]): Pick<PackSet, 'packs' | 'problems'> {
  const names = new Set(given.map(({ name }) => name));
  const problem = (pack: Pack, message: string, next: string): Problem => {
    const source = readYaml(configFile(pack.dir, 'detect')).sourceOf(['requires']);
    return { message: `The pack ${pack.name} ${message}.`, next, source };
  };
  const problems = given.flatMap((pack) =>
    pack.detect.requires
      .filter((name) => !names.has(name))
      .map((name) => problem(pack, `requires "${name}", which is not loaded`, suggestName(name, names))),
  );
  const waiting = [...given];
  const packs: Pack[] = [];
  const isFree = ({ detect }: Pack): boolean => !detect.requires.some((name) => waiting.some((p) => p.name === name));
  for (let next = waiting.findIndex(isFree); next >= 0; next = waiting.findIndex(isFree)) {
    packs.push(...waiting.splice(next, 1));
  }
  problems.push(...waiting.map((pack) => problem(pack, 'waits on a circle of "requires"', 'Remove one of them.')));
  return { packs: [...packs, ...waiting], problems };
}

/** The packs that apply to one repository, weakest first. */
export function packsFor({ packs }: PackSet, repo: string): Pack[] {
  return packs.filter((pack) => pack.repo === null || pack.repo === repo);
}

/** The packs that the team may write into. */
export const teamPacks = (packs: readonly Pack[]): Pack[] => packs.filter(({ dir }) => !isShipped(dir));

/** Each pack's name. Where two collections hold the same layer, the later folder gets `~2`. */
export function packIds({ packs, dormant }: PackSet): Map<Pack, string> {
  const counts = new Map<string, number>();
  return new Map(
    [...packs, ...dormant].map((pack) => {
      const count = (counts.get(pack.name) ?? 0) + 1;
      counts.set(pack.name, count);
      return [pack, count === 1 ? pack.name : `${pack.name}~${count}`];
    }),
  );
}

const OLD_SHARED_NAMES = ['_workspace', '_all', '_shared', '_common'];

/** Says why a `packs_root` adds nothing, or null when it is a collection. The older flat shape is refused. */
export function checkCollection(workspace: Pick<Workspace, 'name'>, root: string): Problem | null {
  const source = { file: root };
  if (!isDirectory(root)) {
    return { message: 'This collection does not exist.', next: 'Clone it, or correct "packs_root".', source };
  }
  if (['_workspaces', '_repos'].some((name) => isDirectory(path.join(root, name)))) return null;
  const moves = flatPacks(root).map((pack) => `${pack} → ${newFolderOf(workspace, root, pack)}`);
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

function newFolderOf(workspace: Pick<Workspace, 'name'>, root: string, pack: string): string {
  const { scope } = readDetect(path.join(root, pack), []);
  if (scope) return `_workspaces/${workspace.name ?? ALL}/${scope}`;
  return OLD_SHARED_NAMES.includes(path.basename(pack)) ? `_workspaces/${ALL}/${NO_SCOPE}` : `_repos/${pack}`;
}

/** Every layer for this workspace, weakest first, whatever scope it waits for. */
function layerPacks({ name, packsRoots }: Workspace): PackFolder[] {
  return (name && name !== ALL ? [ALL, name] : [ALL]).flatMap((owner) => {
    const layers = packsRoots.flatMap((root) => {
      const dir = path.join(root, '_workspaces', owner);
      return foldersIn(dir).map((scope): PackFolder => {
        const waitsFor = scope === NO_SCOPE ? null : scope;
        return { name: `${owner}/${scope}`, dir: path.join(dir, scope), kind: 'layer', scope: waitsFor, repo: null };
      });
    });
    return [...layers.filter(({ scope }) => scope === null), ...layers.filter(({ scope }) => scope !== null)];
  });
}

/** The packs under `_repos` that belong to a registered repository, sorted by path. */
export function repositoryPacks(workspace: Pick<Workspace, 'repos' | 'packsRoots'>): PackFolder[] {
  const ownerOf = ownerFinder(workspace);
  const claims = new Map<string, PackFolder>();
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
  const bySegment = groupBy(repos.values(), ({ dir }) => dir?.slice(dir.lastIndexOf(path.sep) + 1));
  return (dir, names) => {
    const key = names.find((name) => repos.has(name));
    const owners = key ? [key] : (bySegment.get(path.basename(dir)) ?? []).map(({ name }) => name);
    if (owners.length < 2) return owners[0];
    const message = `This pack could belong to ${listOf(owners)}.`;
    throw new DeckError('conflict', message, "Name the folder after one repository's key.", { file: dir });
  };
}

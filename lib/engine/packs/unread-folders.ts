import path from 'node:path';
import { ALL, NO_SCOPE } from '@/lib/engine/workspace/selection';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { ancestorsOf, foldersIn, isFile } from '@/lib/system/files';
import { nearMissOf } from '@/lib/system/nearest';
import { collectProblem, type Problem } from '@/lib/system/problems';
import { keysInOrder, readYaml } from '@/lib/system/yaml-read';
import type { Pack } from './pack';
import { holdsGates } from './unread-files';

const below = (dir: string): string[] => foldersIn(dir).map((name) => path.join(dir, name));
const descriptorIn = (layer: string): string => path.join(layer, 'workspace.yaml');
const hasDescriptor = (layer: string): boolean => isFile(descriptorIn(layer));

/** The repositories or scopes of the collections' other workspaces, which a shared pack may rightly name. */
export function namesElsewhere({ packsRoots, descriptor }: Workspace, key: 'repos' | 'scopes'): Set<string> {
  const layers = packsRoots.flatMap((root) => below(path.join(root, '_workspaces')).flatMap(below));
  const others = layers.map(descriptorIn).filter((file) => file !== descriptor.file);
  return new Set(others.flatMap((file) => collectProblem([], () => keysInOrder(readYaml(file), [key])) ?? []));
}

const misnamed = (dir: string, next: string): Problem => ({
  message: `deck does not read the folder "${path.basename(dir)}", so its gates never run.`,
  next,
  source: { file: dir },
});
const rename = (dir: string, meant: string): Problem =>
  misnamed(dir, `Rename it to "${meant}", merge it into that folder, or remove it.`);

/** Folders with gates whose name just misses one that deck would read. */
export function unreadFolders(workspace: Workspace, packs: readonly Pack[]): Problem[] {
  return [
    ...workspace.packsRoots.flatMap((root) => [...misnamedTops(root), ...misnamedWorkspaces(workspace, root)]),
    ...misnamedRepos(workspace, packs),
    ...packs.flatMap((pack) => withoutScope(workspace, pack)),
  ];
}

function misnamedTops(root: string): Problem[] {
  return below(root).flatMap((dir) => {
    const meant = nearMissOf(path.basename(dir), ['_repos', '_workspaces']);
    return meant && [...below(dir), ...below(dir).flatMap(below)].some(holdsGates) ? [rename(dir, meant)] : [];
  });
}

function misnamedWorkspaces({ name, root: top }: Workspace, root: string): Problem[] {
  return below(path.join(root, '_workspaces')).flatMap((dir) => {
    const [folder, layers] = [path.basename(dir), below(dir)];
    if (folder === ALL || folder === name || layers.some(hasDescriptor)) return [];
    const meant = nearMissOf(folder, [name ?? ALL, ALL]);
    // A descriptor outside the collection has no name, so only `all` is read for it.
    const isForRoot = name === null && folder.toLowerCase() === path.basename(top).toLowerCase();
    return (meant || isForRoot) && [dir, ...layers].some(holdsGates) ? [rename(dir, meant ?? ALL)] : [];
  });
}

function misnamedRepos(workspace: Workspace, packs: readonly Pack[]): Problem[] {
  const claimed = new Set(packs.map(({ dir }) => dir));
  const groups = new Set([...claimed].flatMap(ancestorsOf));
  const unclaimed = (dir: string, depth: number): string[] =>
    below(dir)
      .filter((each) => !claimed.has(each) && path.basename(each) !== 'config')
      .flatMap((each) => [...(groups.has(each) ? [] : [each]), ...(depth > 1 ? unclaimed(each, depth - 1) : [])]);
  const dirs = workspace.packsRoots.flatMap((root) => unclaimed(path.join(root, '_repos'), 3)).filter(holdsGates);
  if (dirs.length === 0) return [];
  const elsewhere = new Set([...namesElsewhere(workspace, 'repos')].map((name) => path.basename(name)));
  const owners = new Map(
    [...workspace.repos.values()].flatMap(({ name, dir }) =>
      [dir ?? name, name].map((each) => [path.basename(each), name] as const),
    ),
  );
  return dirs.flatMap((dir) => {
    const folder = path.basename(dir);
    const repo = owners.get(folder) ?? owners.get(nearMissOf(folder, owners.keys()) ?? '');
    if (!repo || elsewhere.has(folder)) return [];
    return [misnamed(dir, `Move it to _repos/${repo}, merge it into the pack of ${repo}, or remove it.`)];
  });
}

/** A layer under `all` may serve another workspace's scope, and one with a descriptor is selected by its name. */
function withoutScope(workspace: Workspace, { name, dir, scope, kind }: Pack): Problem[] {
  const { scopes } = workspace;
  if (scope === null || hasDescriptor(dir) || !holdsGates(dir)) return [];
  const declared = scopes.get(scope);
  // Its gates are bound to the scope's repositories.
  if (declared) return declared.problems.filter(({ message }) => /no repositories|unknown repository/.test(message));
  const meant = nearMissOf(scope, [NO_SCOPE, ...scopes.keys()]);
  const isShared = kind !== 'layer' || name.startsWith(`${ALL}/`);
  if (isShared && (!meant || namesElsewhere(workspace, 'scopes').has(scope))) return [];
  const message = `The pack ${name} waits for the scope "${scope}", which is not declared, so its gates never run.`;
  return [
    {
      message,
      next: `${meant ? `Did you mean "${meant}"? ` : ''}Correct the name, or declare the scope.`,
      source: { file: dir },
    },
  ];
}

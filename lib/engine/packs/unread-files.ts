import path from 'node:path';
import { configFile } from '@/lib/engine/workspace/pack-detect';
import { ALL, NO_SCOPE } from '@/lib/engine/workspace/selection';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { teamChoicesFile } from '@/lib/engine/workspace/workspace';
import { ancestorsOf, foldersIn, isFile, namesIn, readText, realPath } from '@/lib/system/files';
import { isNearMiss, nearMissOf } from '@/lib/system/nearest';
import { collectProblem, type Problem } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import { keysInOrder, readYaml } from '@/lib/system/yaml-read';
import type { Pack } from './load';

/** What gives each kind of file away, in YAML, JSON or TOML. */
const SIGNS = {
  gates: /\b(per[_-]?repo|once)"?\s*[:=]/i,
  choices: /^\W*(values|profile)\b|\b(gate_level|evidence_from)"?\s*[:=]/m,
  toggles: /\bid"?\s*[:=][\s\S]*\b(default|values)"?\s*[:=]/,
  profiles: /^\W*profiles\b[\s\S]*\bvalues\b/m,
};
type Kind = keyof typeof SIGNS;
const KINDS = ['gates', 'choices', 'toggles', 'profiles'] as const;

const DATA_FILE = /^(.+?)(\.(ya?ml|ymal|yam|jsonc?|toml|txt))+$/i;
/** The state folder changes with every run, so it is not listed: a server could keep no answer. */
const IN_STATE = [
  'gates.yaml',
  'gates.yml',
  'choices.yaml',
  'choices.yml',
  'Choices.yaml',
  'choice.yaml',
  'toggles.yml',
];
const HOLDS_NO_SETTINGS = /^(templates|skills|examples|node_modules|_workspaces|_repos)$/;

/** The kind of settings that a file holds. A team keeps other files beside them, so its name alone is not enough. */
function kindOf(file: string): Kind | undefined {
  const name = path.basename(file);
  const stem = DATA_FILE.exec(name)?.[1] ?? (name.includes('.') ? undefined : name);
  if (stem === undefined || stem === 'toggles.core' || !isFile(file)) return undefined;
  const named = KINDS.find((kind) => stem === kind || isNearMiss(stem, kind));
  if (!named && !/\.ya?ml$/i.test(name)) return undefined;
  const text = (collectProblem([], () => readText(file)) ?? '').replace(/^\s*#.*$/gm, '');
  if (!named) return /^(gates:|\s*(- )?per_repo:.*\$\{)/m.test(text) && SIGNS.gates.test(text) ? 'gates' : undefined;
  if (named === 'toggles' && !/^toggles:/m.test(text) && /^(values|profile):/m.test(text)) return 'choices';
  return SIGNS[named].test(text) || (named === 'gates' && /\bid"?\s*[:=]/.test(text)) ? named : undefined;
}

/** The files in a folder and in those below it, as deep as a slip of the hand puts one. */
function filesIn(dir: string, depth: number): string[] {
  const below = depth === 0 ? [] : foldersIn(dir).filter((name) => !HOLDS_NO_SETTINGS.test(name));
  return [
    ...namesIn(dir).map((name) => path.join(dir, name)),
    ...below.flatMap((name) => filesIn(path.join(dir, name), name === 'config' ? 1 : 0)),
  ];
}

const holdsGates = (dir: string): boolean => filesIn(dir, 1).some((file) => kindOf(file) === 'gates');

/** Settings in a file with another name, or in another folder, than deck reads. */
export function unreadFiles(workspace: Workspace, packs: readonly Pack[]): Problem[] {
  const { packsRoots, stateDir, descriptor, name } = workspace;
  const ownChoices = path.join(stateDir, 'toggles.yaml');
  const read = new Set([
    ...[teamChoicesFile(workspace), ownChoices, descriptor.file],
    ...packs.flatMap(({ dir }) => ['gates', 'toggles', 'profiles'].map((kind) => configFile(dir, kind))),
  ]);
  const owners = ['', ALL, name ?? ALL].map((owner) => path.join('_workspaces', owner));
  const around = [
    ...packsRoots.flatMap((root) => ['', '_repos', ...owners].map((part) => path.join(root, part))),
    ...[path.dirname(descriptor.file), stateDir],
  ];
  const places = [
    ...packs.flatMap(({ dir }) => filesIn(dir, 1).map((file) => ({ file, pack: dir }))),
    ...unique(around)
      .flatMap((dir) => [
        ...(dir === stateDir
          ? IN_STATE.map((each) => path.join(/* turbopackIgnore: true */ dir, each))
          : filesIn(dir, 0)),
        ...filesIn(path.join(dir, 'config'), 0),
      ])
      .map((file) => ({ file, pack: null })),
  ];
  const shared = path.join(packsRoots[0] ?? 'COLLECTION', '_workspaces', name ?? ALL, NO_SCOPE);
  const seen = new Set(read);
  return places.flatMap(({ file, pack }): Problem[] => {
    if (seen.has(file)) return [];
    seen.add(file);
    const kind = kindOf(file);
    // Beside another descriptor, it holds that one's choices.
    const isAnothers =
      path.basename(file) === 'choices.yaml' && isFile(path.join(path.dirname(file), 'workspace.yaml'));
    if (!kind || isAnothers) return [];
    const isOwn = path.dirname(file) === stateDir && /^toggle/i.test(path.basename(file));
    const home =
      kind === 'choices' ? (isOwn ? ownChoices : teamChoicesFile(workspace)) : configFile(pack ?? shared, kind);
    // A link leads here, or the file system ignores case.
    if ([...read].some((each) => realPath(each) === realPath(file))) return [];
    const next = `${isFile(home) ? 'Merge it into' : 'Move it to'} ${home}, or remove it.`;
    return [{ message: `This file holds ${kind}, and deck does not read it.`, next, source: { file } }];
  });
}

const subfolders = (dir: string): string[] => foldersIn(dir).map((name) => path.join(dir, name));
const descriptorIn = (layer: string): string => path.join(layer, 'workspace.yaml');
const hasDescriptor = (layer: string): boolean => isFile(descriptorIn(layer));

/** The repositories or scopes of the collections' other workspaces, which a shared pack may rightly name. */
export function namesInOtherWorkspaces({ packsRoots, descriptor }: Workspace, key: 'repos' | 'scopes'): Set<string> {
  const layers = packsRoots.flatMap((root) => subfolders(path.join(root, '_workspaces')).flatMap(subfolders));
  const others = layers.map(descriptorIn).filter((file) => file !== descriptor.file);
  return new Set(others.flatMap((file) => collectProblem([], () => keysInOrder(readYaml(file), [key])) ?? []));
}

const misnamed = (dir: string, next: string): Problem => ({
  message: `deck does not read the folder "${path.basename(dir)}", so its gates never run.`,
  next,
  source: { file: dir },
});
const renameAdvice = (dir: string, meant: string): Problem =>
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
  return subfolders(root).flatMap((dir) => {
    const meant = nearMissOf(path.basename(dir), ['_repos', '_workspaces']);
    return meant && [...subfolders(dir), ...subfolders(dir).flatMap(subfolders)].some(holdsGates)
      ? [renameAdvice(dir, meant)]
      : [];
  });
}

function misnamedWorkspaces({ name, root: top }: Workspace, root: string): Problem[] {
  return subfolders(path.join(root, '_workspaces')).flatMap((dir) => {
    const [folder, layers] = [path.basename(dir), subfolders(dir)];
    if (folder === ALL || folder === name || layers.some(hasDescriptor)) return [];
    const meant = nearMissOf(folder, [name ?? ALL, ALL]);
    // A descriptor outside the collection has no name, so only `all` is read for it.
    const isForRoot = name === null && folder.toLowerCase() === path.basename(top).toLowerCase();
    return (meant || isForRoot) && [dir, ...layers].some(holdsGates) ? [renameAdvice(dir, meant ?? ALL)] : [];
  });
}

function misnamedRepos(workspace: Workspace, packs: readonly Pack[]): Problem[] {
  const claimed = new Set(packs.map(({ dir }) => dir));
  const groups = new Set([...claimed].flatMap(ancestorsOf));
  const unclaimed = (dir: string, depth: number): string[] =>
    subfolders(dir)
      .filter((each) => !claimed.has(each) && path.basename(each) !== 'config')
      .flatMap((each) => [...(groups.has(each) ? [] : [each]), ...(depth > 1 ? unclaimed(each, depth - 1) : [])]);
  const dirs = workspace.packsRoots.flatMap((root) => unclaimed(path.join(root, '_repos'), 3)).filter(holdsGates);
  if (dirs.length === 0) return [];
  const elsewhere = new Set([...namesInOtherWorkspaces(workspace, 'repos')].map((name) => path.basename(name)));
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
  if (isShared && (!meant || namesInOtherWorkspaces(workspace, 'scopes').has(scope))) return [];
  const message = `The pack ${name} waits for the scope "${scope}", which is not declared, so its gates never run.`;
  return [
    {
      message,
      next: `${meant ? `Did you mean "${meant}"? ` : ''}Correct the name, or declare the scope.`,
      source: { file: dir },
    },
  ];
}

import path from 'node:path';
import { type Environment, resolvePath, splitPaths } from '@/lib/system/environment';
import { DeckError, type Source } from '@/lib/system/errors';
import { foldersIn, isFile } from '@/lib/system/files';
import { LIMITS } from '@/lib/system/limits';
import { suggestName, unknownName } from '@/lib/system/nearest';
import { packagePath } from '@/lib/system/package';
import type { Problem } from '@/lib/system/problems';
import { isRecord, keysInOrder, readYaml, type YamlFile } from '@/lib/system/yaml-read';
import { parseFile, parseFileOnce } from '@/lib/system/yaml-schema';
import { hostedCollections, hostedPath, otherWorkspaceWarnings } from './location';
import { configFile } from './pack-detect';
import { type Descriptor, descriptorSchema, type Machine, machineSchema, type Target } from './schema';
import { activeScopeOf, readScopes, type Scope } from './scopes';
import { type Location, NO_SCOPE } from './selection';

export interface Repo {
  name: string;
  /** As written. */
  path: string | null;
  /** Absolute. */
  dir: string | null;
  impacts: string[];
  couples: string[];
  downstream: boolean;
  role: string | null;
  remoteId: string | null;
  buildTarget: string | null;
}

export interface Workspace extends Location {
  env: Environment;
  /** From the descriptor's place under `_workspaces/`. */
  name: string | null;
  descriptor: YamlFile;
  machine: YamlFile;
  /** The descriptor alone, parsed. */
  declared: Descriptor;
  /** The descriptor under the machine overlay, for `get` and `${workspace.…}`. */
  data: { text: Record<string, unknown>; typed: Record<string, unknown> };
  /** The keys that the machine file replaces. */
  overlaid: readonly string[];
  /** Where a path that the descriptor names is on this machine. */
  resolve(given: string): string;
  /** The registry, in declared order. */
  repos: ReadonlyMap<string, Repo>;
  scopes: ReadonlyMap<string, Scope>;
  activeScope: Scope | null;
  scopeProblems: Problem[];
  targets: Target[];
  /** Name to absolute folder. */
  paths: ReadonlyMap<string, string>;
  packsRoots: string[];
  namedPacks: string[];
  /** Whom `mount` writes for on this machine. */
  agents: NonNullable<Machine['agents']>;
  /** What this machine's stage takes along, and the room that it may keep. */
  stage: { carry: string[]; bytes: number };
}

/** The keys of `machine.yaml` that replace the descriptor's. */
const OVERLAID = ['packs_root', 'paths', 'targets'] as const;

/** Starts a path at the collection that holds the descriptor, wherever each machine has cloned that. */
export const IN_COLLECTION = 'collection:';

/** It has nothing to expand or normalise, which for a thousand units takes longer than reading them. */
const PLAIN_PATH = /^\w[\w.-]*(\/\w[\w.-]*)*$/;

export function loadWorkspace(env: Environment, location: Location, warnings: Problem[]): Workspace {
  const prefix = path.join(location.root, path.sep);
  const fromRoot = (given: string): string =>
    PLAIN_PATH.test(given) ? prefix + given : resolvePath(env, location.root, given);
  const machine = readYaml(path.join(location.stateDir, 'machine.yaml'));
  const typos: Problem[] = [];
  const overlay = parseFile(machine, machineSchema, typos);
  const machineKeys = keysInOrder(machine, []);
  const unread = unreadMachineKeys(machine, machineKeys);
  const deeper = typos.filter(({ source }) => !unread.some((other) => other.source?.line === source?.line));
  warnings.push(...unread, ...deeper, ...otherWorkspaceWarnings(env, location));

  const descriptor = readYaml(findDescriptor(env, location, overlay, machine));
  const declared = parseFileOnce('descriptor', descriptor, descriptorSchema, warnings);
  const repoPaths = Object.values(declared.repos).flatMap((repo) => repo.path || []);
  const layer = layerOf(descriptor.file);
  const resolve = (given: string): string => {
    if (layer && given.startsWith(IN_COLLECTION)) return path.join(layer.collection, given.slice(IN_COLLECTION.length));
    return location.hosted ? hostedPath(location, given, repoPaths) : fromRoot(given);
  };
  const overlaid = OVERLAID.filter((key) => machineKeys.includes(key));
  const winner = (key: (typeof OVERLAID)[number]): Machine | Descriptor =>
    overlaid.includes(key) ? overlay : declared;
  const merged = (view: 'text' | 'typed'): Record<string, unknown> => {
    const [base, top] = [descriptor[view], machine[view]];
    const replaced = overlaid.map((key) => [key, isRecord(top) ? top[key] : null]);
    return { ...(isRecord(base) ? base : {}), ...Object.fromEntries(replaced) };
  };

  const roots = env.vars.DECK_PACKS_ROOT || (winner('packs_root').packs_root ?? []);
  const written = typeof roots === 'string' ? splitPaths(roots) : roots;
  const isTeamList = !env.vars.DECK_PACKS_ROOT && !overlaid.includes('packs_root');
  const listed = location.hosted && isTeamList ? hostedCollections(location, written) : written.map(fromRoot);
  // A descriptor inside a collection needs no pointer back to that collection.
  const packsRoots = listed.length === 0 && layer && !overlaid.includes('packs_root') ? [layer.collection] : listed;
  const repos = readRepos(descriptor, declared, fromRoot);
  const name = layer?.workspace ?? null;
  const { scopes, problems } = readScopes({ descriptor, declared, repos, packsRoots, name, resolve }, warnings);

  return {
    ...location,
    env,
    name,
    descriptor,
    machine,
    declared,
    data: { text: merged('text'), typed: merged('typed') },
    overlaid,
    resolve,
    repos,
    scopes,
    activeScope: activeScopeOf(env, location.selection, scopes, problems, warnings),
    scopeProblems: problems,
    targets: winner('targets').targets,
    paths: new Map(Object.entries(winner('paths').paths).map(([key, dir]) => [key, fromRoot(dir)])),
    packsRoots,
    agents: overlay.agents?.length ? overlay.agents : ['claude'],
    stage: { carry: overlay.carry, bytes: (overlay.stage_gb ?? LIMITS.stageGb) * 1e9 },
    namedPacks: [
      ...declared.packs.map((given) => shippedPack(given) ?? resolve(given)),
      ...splitPaths(env.vars.DECK_PACKS).map((dir) => resolvePath(env, env.cwd, dir)),
    ],
  };
}

function unreadMachineKeys(machine: YamlFile, keys: string[]): Problem[] {
  const known = Object.keys(machineSchema.shape);
  return keys
    .filter((key) => !known.includes(key))
    .map((key) => ({
      message: `deck does not read the key "${key}" from a machine file.`,
      next: suggestName(key, known),
      source: machine.sourceOf([key]),
    }));
}

function findDescriptor(env: Environment, location: Location, overlay: Machine, machine: YamlFile): string {
  const pointed = (file: string, pointer: string, source?: Source): string => {
    if (isFile(file)) return file;
    const message = `${pointer} names the descriptor ${file}, which does not exist.`;
    throw new DeckError('not_found', message, 'Correct the path, or clone the collection that holds it.', source);
  };
  if (location.hosted) return layerDescriptor(location.root, location.hosted.workspace);
  if (env.vars.DECK_DESCRIPTOR) return pointed(resolvePath(env, env.cwd, env.vars.DECK_DESCRIPTOR), '$DECK_DESCRIPTOR');
  if (overlay.descriptor) {
    return pointed(resolvePath(env, location.root, overlay.descriptor), 'This file', machine.sourceOf(['descriptor']));
  }
  const { selection } = location;
  const candidates = [overlay.packs_root ?? []].flat().flatMap((collection) => {
    if (!selection) return [];
    const dir = resolvePath(env, location.root, collection);
    return [selection.scope, NO_SCOPE].map((scope) => layerDescriptor(dir, selection.workspace, scope));
  });
  return candidates.find(isFile) ?? path.join(location.stateDir, 'workspace.yaml');
}

export const layerDescriptor = (collection: string, workspace: string, scope = NO_SCOPE): string =>
  path.join(collection, '_workspaces', workspace, scope, 'workspace.yaml');

/** Reads `<collection>/_workspaces/<workspace>/<scope>/workspace.yaml`. */
function layerOf(descriptorFile: string): { collection: string; workspace: string } | null {
  const workspaceDir = path.dirname(path.dirname(descriptorFile));
  const workspacesDir = path.dirname(workspaceDir);
  if (path.basename(workspacesDir) !== '_workspaces') return null;
  return { collection: path.dirname(workspacesDir), workspace: path.basename(workspaceDir) };
}

export function readRepos(
  descriptor: YamlFile,
  declared: Descriptor,
  resolve: (dir: string) => string,
): Map<string, Repo> {
  requireGraphWithinLimits(descriptor, declared);
  const repos = new Map<string, Repo>();
  for (const name of keysInOrder(descriptor, ['repos'])) {
    const entry = declared.repos[name];
    if (!entry) continue;
    repos.set(name, {
      name,
      path: entry.path || null,
      dir: entry.path ? resolve(entry.path) : null,
      impacts: entry.impacts,
      couples: entry.couples,
      downstream: entry.downstream,
      role: entry.role ?? null,
      remoteId: entry.remote_id ?? null,
      buildTarget: entry.downstream ? null : (entry.build_target ?? null),
    });
  }
  return repos;
}

function requireGraphWithinLimits(descriptor: YamlFile, declared: Descriptor): void {
  const units = Object.values(declared.repos);
  const edges = units.reduce((sum, { impacts, couples }) => sum + impacts.length + couples.length, 0);
  if (units.length <= LIMITS.graphUnits && edges <= LIMITS.graphEdges) return;
  const limit = edges > LIMITS.graphEdges ? `${LIMITS.graphEdges} edges` : `${LIMITS.graphUnits} repositories`;
  const next = 'Split the workspace, or leave out edges that others imply.';
  throw new DeckError('limit', `The graph is past the limit of ${limit}.`, next, descriptor.sourceOf(['repos']));
}

export function requireDescriptor(workspace: Workspace): void {
  if (workspace.descriptor.exists) return;
  const next = 'Run "deck setup" or "deck init" to write one.';
  throw new DeckError('not_found', 'This workspace has no descriptor.', next, { file: workspace.descriptor.file });
}

export function requireRepo(workspace: Workspace, name: string): Repo {
  requireDescriptor(workspace);
  const repo = workspace.repos.get(name);
  if (!repo) throw unknownName('repository', name, workspace.repos.keys());
  return repo;
}

/** What a command covers when it is given no repositories. */
export function defaultRepos(workspace: Workspace): string[] {
  return workspace.activeScope?.repos ?? [...workspace.repos.keys()];
}

export const teamChoicesFile = ({ descriptor }: Workspace): string =>
  path.join(path.dirname(descriptor.file), 'choices.yaml');

/** The shipped packs that a team may copy from, by the name that stands for each on any machine. */
export const SHIPPED_PACKS = [
  { name: 'foundations', source: 'deck:foundations', description: 'Short engineering rules for any language' },
];

/** The folders of all that ship, those of the ecosystems too. */
export const shippedPackDirs = (): string[] =>
  foldersIn(packagePath('packs'))
    .map((name) => packagePath('packs', name))
    .filter((dir) => isFile(configFile(dir, 'detect')));

/** The folder of `deck:NAME`; undefined for any other text. */
export const shippedPack = (source: string): string | undefined =>
  source.startsWith('deck:') ? shippedPackDirs().find((dir) => shippedName(dir) === source) : undefined;

/** The `deck:NAME` of a folder; undefined for a team's own pack. */
export const shippedName = (dir: string): string | undefined =>
  path.dirname(dir) === packagePath('packs') ? `deck:${path.basename(dir)}` : undefined;

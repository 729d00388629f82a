import path from 'node:path';
import { checkCollection, repositoryPacks } from '@/lib/engine/packs/load';
import { discoverLayouts, type LayoutName, noRepositoriesError } from '@/lib/engine/setup/layouts/discover';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { adviceAfterMove, findRoot, locate, locateAt, namedWorkspaces } from '@/lib/engine/workspace/location';
import { DATABASE, hasRecords, MARKER, markerText, recordsDir } from '@/lib/engine/workspace/records-dir';
import {
  ALL,
  GUIDED_SETUP_SOURCE,
  type Location,
  NO_SCOPE,
  namedStateDir,
  selectionFile,
} from '@/lib/engine/workspace/selection';
import { layerDescriptor, loadWorkspace, type Workspace } from '@/lib/engine/workspace/workspace';
import { type Environment, resolvePath, userHome } from '@/lib/system/environment';
import { DeckError, isDeckError } from '@/lib/system/errors';
import { type PlannedFile, planEdited, planEdits, planText } from '@/lib/system/file-plan';
import { isDirectory, isFile, readText, realPath } from '@/lib/system/files';
import { slug } from '@/lib/system/names';
import { unknownName } from '@/lib/system/nearest';
import type { Problem } from '@/lib/system/problems';
import { listOf } from '@/lib/system/words';
import type { YamlEdit } from '@/lib/system/yaml-edit';
import {
  type DescriptorDraft,
  matchUnits,
  readDraft,
  withBoard,
  withEntries,
  withoutSplitCheckouts,
} from './descriptor-draft';
import { withSchemas } from './json-schemas';
import { withoutLocalPack } from './local-pack';
import { builtInTemplate, planPack, requireFolderName, startingText, templatePacks } from './templates';

interface SetupRequest extends TargetRequest {
  create_packs: boolean;
  repos?: string[] | undefined;
  from?: string | undefined;
}

interface SetupPlan {
  target: SetupTarget;
  stateDir: string;
  layouts: LayoutName[];
  descriptor: string;
  /** The descriptor as it will be. */
  draft: DescriptorDraft;
  files: PlannedFile[];
  withoutPack: string[];
}

export async function planSetup(env: Environment, request: SetupRequest, warnings: Problem[]): Promise<SetupPlan> {
  const target = resolveSetupTarget(env, request);
  const { root, name, collections, current } = target;
  const packsOnly = current && !request.force ? current : null;
  if (packsOnly && !request.create_packs) {
    const next =
      'Run "deck import --write" for new repositories, add --create-packs for their packs, or --force to set it up again.';
    throw new DeckError('conflict', `The workspace at ${root} is already set up.`, next);
  }
  const found = await discoverLayouts(
    { root, vars: env.vars, collections: collections.map(realPath), warnings },
    request.from,
  );
  if (found.length === 0 && !packsOnly) {
    throw noRepositoriesError(
      root,
      request.from,
      'Clone them first, or name their folder with --root. "deck init" starts without any.',
    );
  }
  const [collection] = collections;
  if (!collection) {
    const next = "Add --packs-root DIR: your team's collection, or a new folder for one.";
    throw new DeckError('invalid_input', 'No collection is named, and the descriptor and the packs need one.', next);
  }
  // Refuses the older, flat shape. A folder that is no collection yet becomes one.
  for (const each of collections) checkCollection({ name }, each);

  const packs = templatePacks(env, collections, name);
  const descriptor = packsOnly?.descriptor.file ?? target.shared ?? layerDescriptor(collection, name);
  const existing = readText(descriptor);
  const previous = existing === null ? current?.descriptor.file : descriptor;
  const start = previous ? { text: readText(previous) ?? '', file: previous } : startingText(packs, 'workspace.yaml');
  const moved = current && existing === null ? withoutLocalPack(current, start.text, path.dirname(descriptor)) : null;
  const before = readDraft(env, root, start.file ?? descriptor, moved?.text ?? start.text);
  const onDisk = found.flatMap(({ units }) => units);
  const all = matchUnits(before, withoutSplitCheckouts(before, onDisk));
  const isChosen = repoFilter(request.repos, [...before.repos.keys(), ...all.map((entry) => entry.name)]);
  const merged = withEntries(
    env,
    before,
    all.filter((entry) => isChosen(entry.name)),
  );
  const { draft, files: board } =
    existing === null
      ? withBoard(env, merged, { collection, name })
      : { draft: request.force ? merged : before, files: [] };
  const unregistered = [...merged.repos.keys()].filter((repo) => !draft.repos.has(repo));
  if (unregistered.length > 0) {
    const message = `The descriptor lacks ${listOf(unregistered)}, found on disk.`;
    warnings.push({ message, next: 'Run "deck import --write" to register what it lacks.' });
  }

  const havePacks = new Set(repositoryPacks({ repos: merged.repos, packsRoots: collections }).map(({ repo }) => repo));
  const scaffolded = [...merged.repos.keys()].filter(
    (repo) => request.create_packs && isChosen(repo) && !havePacks.has(repo),
  );
  const stateDir = packsOnly?.stateDir ?? namedStateDir(env, name);
  const files = [
    planEdited(descriptor, draft.text),
    ...board,
    ...(moved?.files ?? []),
    ...scaffolded.flatMap((repo) => planPack({ dir: repositoryPackDir(collection, repo), name: repo })),
    ...(packsOnly ? [] : planMachineFiles(env, target, stateDir, packs, warnings)),
  ];
  const withoutPack = [...draft.repos.keys()].filter((repo) => !havePacks.has(repo) && !scaffolded.includes(repo));
  return {
    target,
    stateDir,
    layouts: found.map(({ layout }) => layout),
    descriptor,
    draft,
    files: withSchemas(files),
    withoutPack,
  };
}

function repoFilter(wanted: readonly string[] | undefined, known: readonly string[]): (name: string) => boolean {
  const unknown = wanted?.find((name) => !known.includes(name));
  if (unknown !== undefined) throw unknownName('repository', unknown, new Set(known));
  return (name) => !wanted || wanted.includes(name);
}

function repositoryPackDir(collection: string, repo: string): string {
  if (/^[^./][^/]*(\/[^./][^/]*)?$/.test(repo)) return path.join(collection, '_repos', repo);
  throw new DeckError(
    'invalid_input',
    `No pack folder can be named "${repo}".`,
    'Rename the repository in the descriptor.',
  );
}

/** This machine's files. A workspace that moves out of `.deck/` takes its overlay, its choices and its records along. */
function planMachineFiles(
  env: Environment,
  target: SetupTarget,
  stateDir: string,
  packs: string[],
  warnings: Problem[],
): PlannedFile[] {
  const oldState = target.current && target.current.stateDir !== stateDir ? target.current.stateDir : null;
  const carried = (name: string): string | null => oldState && readText(path.join(oldState, name));
  const edits: YamlEdit[] = [
    { set: ['root'], value: target.root },
    { set: ['packs_root'], value: target.collections },
    { remove: ['descriptor'] },
  ];
  return [
    planEdits(
      path.join(stateDir, 'machine.yaml'),
      edits,
      carried('machine.yaml') ?? builtInTemplate('workspace', 'machine.yaml'),
    ),
    planText(path.join(stateDir, 'toggles.yaml'), carried('toggles.yaml') ?? startingText(packs, 'toggles.yaml').text),
    planEdited(selectionFile(env), `${target.name}/${NO_SCOPE}\n`),
    ...(oldState && hasRecords(oldState) ? planRecordsMove(oldState, stateDir, warnings) : []),
  ];
}

/** The markers give the records to the new state folder, and the next command moves them. */
function planRecordsMove(from: string, to: string, warnings: Problem[]): PlannedFile[] {
  const records = recordsDir(from);
  if (!hasRecords(to))
    return [planEdited(path.join(to, MARKER), markerText(to, records)), planEdited(path.join(from, MARKER), '')];
  const message = `From now on the state is in ${to}, which has records of its own. Those in ${records} stay there.`;
  warnings.push({ message, next: `To use them instead, exchange ${DATABASE} and the folders beside it.` });
  return [];
}

interface TargetRequest {
  root?: string | undefined;
  packs_root?: string | undefined;
  workspace?: string | undefined;
  force: boolean;
}

/** Where `setup` is to work, and what is there already. */
interface SetupTarget {
  root: string;
  name: string;
  /** New packs and a new descriptor go into the first. */
  collections: string[];
  /** The descriptor that the collections hold under this name. */
  shared: string | null;
  /** The workspace that already works at this root. */
  current: Workspace | null;
  /** How many targets the machine file declares; null when it leaves that to the descriptor. */
  machineTargets: number | null;
}

export function resolveSetupTarget(env: Environment, request: TargetRequest): SetupTarget {
  const given = (dir: string): string => resolvePath(env, env.cwd, dir);
  const root = realPath(request.root ? given(request.root) : (findRoot(env, null)?.root ?? env.cwd));
  if (!isDirectory(root)) {
    throw new DeckError(
      'not_found',
      `${root} is not a folder.`,
      'Give --root the folder that holds your repositories.',
    );
  }
  const owners = namedWorkspaces(env);
  const known = [...owners].find(([, dir]) => dir === root)?.[0];
  const name = requireFolderName(
    'workspace',
    request.workspace ?? known ?? slug(path.basename(root)).replace(/^-+/, ''),
  );
  if (name === ALL) {
    throw new DeckError(
      'invalid_input',
      `"${ALL}" names the layers that every workspace shares.`,
      'Choose another name with --workspace.',
    );
  }
  const owner = owners.get(name);
  if (owner && owner !== root && isDirectory(owner)) {
    throw new DeckError(
      'conflict',
      `The name "${name}" belongs to the workspace at ${owner}.`,
      'Choose another with --workspace.',
    );
  }
  if (owner && owner !== root && !request.force) {
    const message = `The name "${name}" belongs to a workspace at ${owner}, which is gone.`;
    throw new DeckError('conflict', message, 'Add --force if it moved here, or choose another name with --workspace.');
  }

  const selection = owner ? { workspace: name, scope: NO_SCOPE } : null;
  const location = locateAt(env, { root, source: 'setup' }, selection);
  const loaded = loadWorkspace({ ...env, scope: NO_SCOPE, vars: { ...env.vars, DECK_DESCRIPTOR: '' } }, location, []);
  const collections = request.packs_root
    ? [given(request.packs_root), ...loaded.packsRoots.slice(1)]
    : loaded.packsRoots;
  const isMovedHere = ([other, dir]: [string, string]): boolean =>
    !isDirectory(dir) && collections.some((collection) => isFile(layerDescriptor(collection, other)));
  const [moved, from] = (!request.workspace && !owner && [...owners].find(isMovedHere)) || [];
  if (moved) {
    const message = `The workspace "${moved}" of this collection was at ${from}, which is gone.`;
    throw new DeckError('conflict', message, `${adviceAfterMove(moved)} For a new one, give --workspace another name.`);
  }
  return {
    root,
    name,
    collections: [...new Set(collections)],
    shared: collections.map((collection) => layerDescriptor(collection, name)).find(isFile) ?? null,
    current: loaded.descriptor.exists ? loaded : null,
    machineTargets: loaded.overlaid.includes('targets') ? loaded.targets.length : null,
  };
}

/**
 * Where `deck serve` offers the guided set-up: repositories that belong to no workspace. Null anywhere else.
 * With `asked`, a workspace that is selected elsewhere does not count.
 */
export async function locateGuidedSetup(env: Environment, asked: boolean): Promise<Location | null> {
  if (env.pinned || env.vars.DECK_COLLECTION || findRoot(env, null) || (!asked && hasWorkspace(env))) return null;
  const here = realPath(env.cwd);
  const top = findCheckout(here)?.top;
  const home = realPath(userHome(env));
  // A home under git is no product, and its `.deck` is the machine's own.
  const root = top && top !== home ? top : here;
  if (root === home) return null;
  const found = await discoverLayouts({ root, vars: env.vars, collections: [], warnings: [] });
  return found.length > 0
    ? { root, source: GUIDED_SETUP_SOURCE, stateDir: path.join(root, '.deck'), selection: null }
    : null;
}

function hasWorkspace(env: Environment): boolean {
  try {
    return Boolean(locate(env));
  } catch (error) {
    return !isDeckError(error) || error.code !== 'no_workspace';
  }
}

import { accessSync, constants } from 'node:fs';
import path from 'node:path';
import { planEdge } from '@/lib/engine/graph/edge-edit';
import { declaredLinks } from '@/lib/engine/graph/edges';
import type { Knowledge } from '@/lib/engine/knowledge';
import { readEcosystems } from '@/lib/engine/packs/ecosystems';
import { readGates, sourceOf } from '@/lib/engine/packs/gates';
import { checkCollection } from '@/lib/engine/packs/load';
import {
  importedKeysOf,
  matchUnits,
  type RegistryEntry,
  readDraft,
  registryEdits,
  withBoard,
  withEntries,
} from '@/lib/engine/setup/descriptor-draft';
import { Draft } from '@/lib/engine/setup/discover/draft';
import { ManifestReader } from '@/lib/engine/setup/discover/manifests';
import { discoverUnits } from '@/lib/engine/setup/discover/units';
import { planPointers } from '@/lib/engine/setup/init';
import { withSchemas } from '@/lib/engine/setup/json-schemas';
import { discoverLayouts, type LayoutName } from '@/lib/engine/setup/layouts/discover';
import { rootCheckout } from '@/lib/engine/setup/layouts/git';
import type { FoundUnit } from '@/lib/engine/setup/layouts/unit';
import { withoutLocalPack } from '@/lib/engine/setup/local-pack';
import { ownGates } from '@/lib/engine/setup/own-gates';
import { planPack, startingText, templatePacks } from '@/lib/engine/setup/templates';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { ALL } from '@/lib/engine/workspace/selection';
import { layerDescriptor, type Repo, teamChoicesFile } from '@/lib/engine/workspace/workspace';
import { type Environment, resolvePath, userHome } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { type PlannedFile, planEdited, planEdits, planText } from '@/lib/system/file-plan';
import { foldersIn, isDirectory, isFile, isInside, readText, realPath } from '@/lib/system/files';
import { slug } from '@/lib/system/names';
import { unknownName } from '@/lib/system/nearest';
import { groupBy, listOf } from '@/lib/system/words';
import { editYaml, type YamlEdit } from '@/lib/system/yaml-edit';

const FIRST_CHOICES = `# The team's choices. "deck toggle set --team" writes here.
values:
  gate_level: build
reasons:
  gate_level: Chosen at set-up, when there was nothing to deploy to.
`;

interface RepositoriesPlan {
  files: PlannedFile[];
  joined: boolean;
  repos: string[];
}

/** The first step of the guided set-up, also when it is taken again. A collection that it leaves stays as it is. */
export async function planRepositoriesStep(
  knowledge: Knowledge,
  request: { collection: string; repos?: string[] | undefined },
): Promise<RepositoriesPlan> {
  const { workspace } = knowledge;
  const { env, root, stateDir, descriptor, packsRoots } = workspace;
  const ticked = chosenCandidates((await findCandidates(knowledge)).candidates, request.repos);
  const repos = ticked.map(({ name }) => name);
  const collection = resolvePath(env, root, request.collection);
  const [current] = packsRoots;
  if (descriptor.exists && current && realPath(current) === realPath(collection))
    return { files: planRegistry(knowledge, ticked), joined: false, repos };

  const theirs = descriptorToJoin(env, root, collection, ticked);
  const name = theirs ? path.basename(path.dirname(path.dirname(theirs))) : workspaceName(root);
  const file = layerDescriptor(collection, name);
  const packs = templatePacks(env, [collection], name);
  const machine = [
    ...planPointers(root, stateDir, file, [collection, ...packsRoots.slice(1)]),
    planText(path.join(stateDir, 'toggles.yaml'), startingText(packs, 'toggles.yaml').text),
  ];
  if (theirs) return { files: withSchemas(machine), joined: true, repos };

  // What a person wrote after "deck init" is in no collection yet, and moves into this one.
  const own = descriptor.exists && !current ? planRegistry(knowledge, ticked)[0]?.after : undefined;
  const dir = path.dirname(file);
  const moved = own === undefined ? null : withoutLocalPack(workspace, own, dir);
  const start = readDraft(env, root, file, moved?.text ?? startingText(packs, 'workspace.yaml').text);
  const { draft, files: board } = withBoard(env, withEntries(env, start, ticked), { collection, name });
  const fresh = [
    planText(file, draft.text),
    planText(path.join(dir, 'choices.yaml'), (own && readText(teamChoicesFile(workspace))) || FIRST_CHOICES),
    ...planPack({ dir, name }),
  ];
  const files = new Map([...fresh, ...(moved?.files ?? [])].map((each) => [each.file, each]));
  return { files: withSchemas([...files.values(), ...board, ...machine]), joined: false, repos };
}

function chosenCandidates(candidates: readonly Candidate[], names: readonly string[] | undefined): Candidate[] {
  const known = candidates.map(({ name }) => name);
  const unknown = names?.find((name) => !known.includes(name));
  if (unknown !== undefined) throw unknownName('repository', unknown, known);
  const ticked = candidates.filter(({ name, ticked }) => names?.includes(name) ?? ticked);
  if (ticked.length > 0) return ticked;
  throw new DeckError(
    'not_found',
    'No repository was found here.',
    'Clone them into this folder, and load the page again.',
  );
}

/** A repository that the guided set-up offers. */
interface Candidate extends RegistryEntry {
  dir: string;
  ticked: boolean;
  present: boolean;
  /** The name of its checkout, where that holds several. */
  monorepo: string | null;
  /** It is all of that checkout, in place of the packages. */
  whole: boolean;
}

/**
 * Those that are registered, those on disk with each monorepo as its packages, and those monorepos whole. Until some
 * are registered, all but the last are ticked.
 */
export async function findCandidates(
  knowledge: Knowledge,
): Promise<{ layouts: LayoutName[]; candidates: Candidate[] }> {
  const { workspace, warnings } = knowledge;
  const { root, env, repos, descriptor, packsRoots } = workspace;
  const search = { root, vars: env.vars, collections: packsRoots.map(realPath), warnings };
  const found = await discoverLayouts(search);
  const before = readDraft(env, root, descriptor.file, readText(descriptor.file) ?? '');
  const onDisk = matchUnits(before, await unitsOnDisk(knowledge));
  const checkouts = [...found.flatMap(({ units }) => units), ...(await rootCheckout(search))];
  const whole = matchUnits(withEntries(env, before, onDisk), checkouts).filter(({ change }) => change === 'added');
  const registered = [...repos.values()].map(
    ({ name, path: given }): RegistryEntry => ({ name, path: given ?? '', change: 'unchanged' }),
  );
  const entries = new Map([...registered, ...onDisk, ...whole].map((entry) => [entry.name, entry]));
  const placed = [...entries.values()].map((entry) => {
    const dir = realPath(workspace.resolve(entry.path || entry.name));
    const present = isDirectory(dir);
    return { ...entry, dir, present, top: (present && findCheckout(dir)?.top) || dir };
  });
  const byCheckout = groupBy(placed, ({ top }) => top);
  const candidates = placed.map(({ top, ...entry }): Candidate => {
    const isNew = repos.size === 0 && onDisk.some(({ name }) => name === entry.name);
    const monorepo = (byCheckout.get(top)?.length ?? 0) > 1 ? path.basename(top) : null;
    const isWhole = monorepo !== null && entry.dir === top && !isNew;
    return { ...entry, monorepo, whole: isWhole, ticked: isNew || repos.has(entry.name) };
  });
  const isCollection = ({ dir, name }: Candidate): boolean =>
    !repos.has(name) && dir !== root && isDirectory(path.join(dir, '_workspaces'));
  return { layouts: found.map(({ layout }) => layout), candidates: candidates.filter((each) => !isCollection(each)) };
}

/** What discovery would add, if it took all that it offers. */
async function unitsOnDisk(knowledge: Knowledge): Promise<FoundUnit[]> {
  const draft = new Draft(knowledge);
  const units = await discoverUnits(draft, new ManifestReader(knowledge.part(readEcosystems)), () => true, []);
  const { descriptor } = draft.knowledge.workspace;
  return units.map(({ name, path: given }) => ({ ...importedKeysOf(descriptor, name), name, path: given }));
}

function workspaceName(root: string): string {
  const folder = slug(path.basename(root)).replace(/^-+/, '');
  return folder && folder !== ALL ? folder : 'product';
}

/** A collection that lies in the root already, else a new folder. */
export function suggestCollection(env: Environment, root: string): string {
  const held = foldersIn(root).find((name) => isDirectory(path.join(root, name, '_workspaces')));
  return held ?? newCollectionFolder(env, root);
}

/** Outside every repository, where its files are no untracked change. */
function newCollectionFolder(env: Environment, root: string): string {
  if (findCheckout(root)?.top !== root) return 'deck-packs';
  const name = `${workspaceName(root)}-packs`;
  try {
    accessSync(path.dirname(root), constants.W_OK);
    return `../${name}`;
  } catch {
    return path.join(userHome(env), name);
  }
}

/**
 * The collection's descriptor that lists all the ticked repositories, or null where a new one may be written.
 * Anything between the two is refused, because the ticks would be lost.
 */
function descriptorToJoin(
  env: Environment,
  root: string,
  collection: string,
  ticked: readonly Candidate[],
): string | null {
  // Refuses the older, flat shape. A folder that is no collection yet becomes one.
  checkCollection({ name: workspaceName(root) }, collection);
  const described = foldersIn(path.join(collection, '_workspaces')).flatMap((name) => {
    const file = layerDescriptor(collection, name);
    if (!isFile(file)) return [];
    const repos = [...readDraft(env, root, file, readText(file) ?? '').repos.values()];
    const lacking = ticked.filter((each) => !repos.some((repo) => isSameRepo(repo, each))).map((each) => each.name);
    return [{ name, file, repos, lacking }];
  });
  const isNamesake = ({ name }: { name: string }): number => Number(name === workspaceName(root));
  const [nearest] = described.sort((a, b) => a.lacking.length - b.lacking.length || isNamesake(b) - isNamesake(a));
  if (!nearest) {
    requireOwnFolder(env, root, collection, ticked);
    return null;
  }
  const { name, file, repos, lacking } = nearest;
  if (lacking.length === 0) return file;
  const lists = `This collection describes ${name}, with ${listOf(repos.map((repo) => repo.name)) || 'no repository'}.`;
  if (lacking.length < ticked.length) {
    const next = `To join it, untick ${listOf(lacking)}; you can come back and add more. For another product, name a new folder.`;
    throw new DeckError('conflict', `${lists} It lacks ${listOf(lacking)}.`, next, { file });
  }
  const next = 'Name a new folder. To keep two products in one collection, run "deck setup" in a terminal.';
  throw new DeckError('conflict', `${lists} That is none of the ticked repositories.`, next, { file });
}

/** Two products may both have a folder `api`, and every lone repository lies at the root. */
function isSameRepo({ name, dir, remoteId, path: given }: Repo, candidate: Candidate): boolean {
  // A team may have described a monorepo whole.
  if (dir === null || ![candidate.dir, findCheckout(candidate.dir)?.top].includes(realPath(dir))) return false;
  // A fork has another owner.
  if (remoteId && candidate.remote_id) return path.basename(remoteId) === path.basename(candidate.remote_id);
  return given !== '.' || name === candidate.name || name === path.basename(dir);
}

function requireOwnFolder(env: Environment, root: string, collection: string, ticked: readonly Candidate[]): void {
  const elsewhere = `Name a folder of its own, such as ${newCollectionFolder(env, root)}.`;
  const top = findCheckout(collection)?.top;
  const holding = ticked.filter(({ dir }) => top !== undefined && findCheckout(dir)?.top === top);
  if (top && holding.length > 0 && top !== realPath(userHome(env))) {
    const message = `This folder lies in the repository ${path.basename(top)}, where new files would block every task until they are committed.`;
    const next = `${elsewhere} To keep it in the repository, run "deck setup" in a terminal, and commit its files.`;
    throw new DeckError('refused', message, next, { file: collection });
  }
  if (isInside(realPath(collection), root) || ticked.some(({ dir }) => isInside(realPath(collection), dir)))
    throw new DeckError('refused', 'This folder holds your repositories.', elsewhere, { file: collection });
}

/** Makes the ticked repositories the registry. One that leaves takes its edges along, and its place in the gates. */
function planRegistry(knowledge: Knowledge, ticked: readonly Candidate[]): PlannedFile[] {
  const { workspace } = knowledge;
  const { descriptor, repos } = workspace;
  const { file } = descriptor;
  const leaving = [...repos.keys()].filter((name) => !ticked.some((each) => each.name === name));
  const added = registryEdits(
    descriptor,
    ticked.filter(({ name }) => !repos.has(name)),
  );
  let text = editYaml(file, readText(file) ?? '', added);
  if (leaving.length === 0) return [planEdited(file, text)];

  const gates = planGatesWithout(knowledge, leaving);
  text = editYaml(
    file,
    text,
    leaving.map((name) => ({ remove: ['repos', name] })),
  );
  for (const link of declaredLinks(workspace).filter(
    ({ from, to }) => leaving.includes(to) && !leaving.includes(from),
  )) {
    const plan = planEdge(file, text, { ...link, action: 'remove', replace: false });
    if ('error' in plan) throw plan.error;
    text = plan.text;
  }
  return [planEdited(file, text), ...gates];
}

function planGatesWithout(knowledge: Knowledge, leaving: readonly string[]): PlannedFile[] {
  const named = (names: readonly string[] = []): string[] => names.filter((name) => leaving.includes(name));
  const own = ownGates(knowledge).filter(({ entry }) => named(entry.only_repos).length > 0);
  const users = [
    ...[...knowledge.workspace.scopes.values()].map(({ name, repos, yaml, keys }) => ({
      what: `The scope ${name}`,
      names: named(repos),
      source: yaml.sourceOf(keys),
    })),
    ...knowledge
      .part(readGates)
      .filter((gate) => !own.some(({ id }) => id === gate.id))
      .map((gate) => ({ what: `The gate ${gate.id}`, names: named(gate.entry.only_repos), source: sourceOf(gate) })),
  ];
  const user = users.find(({ names }) => names.length > 0);
  if (user)
    throw new DeckError(
      'refused',
      `${user.what} names ${listOf(user.names)}.`,
      'Take that out there first.',
      user.source,
    );
  // Last first, so that each index still holds. A gate with an empty list would cover every repository.
  const edits = own.toReversed().map(({ keys, entry }): YamlEdit => {
    const left = entry.only_repos?.filter((name) => !leaving.includes(name)) ?? [];
    return left.length > 0 ? { set: [...keys, 'only_repos'], value: left } : { remove: keys };
  });
  return own[0] ? [planEdits(own[0].file, edits)] : [];
}

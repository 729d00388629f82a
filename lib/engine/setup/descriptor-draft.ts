import path from 'node:path';
import * as z from 'zod';
import type { FoundUnit } from '@/lib/engine/setup/layouts/unit';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { type Descriptor, descriptorSchema } from '@/lib/engine/workspace/schema';
import { IN_COLLECTION, type Repo, readRepos } from '@/lib/engine/workspace/workspace';
import { type Environment, resolvePath } from '@/lib/system/environment';
import { type PlannedFile, planText } from '@/lib/system/file-plan';
import { isDirectory, realPath } from '@/lib/system/files';
import { editYaml, type YamlEdit } from '@/lib/system/yaml-edit';
import { parseYaml, valueAt, type YamlFile } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';

/** A descriptor that is not on disk yet, read as it will be. */
export interface DescriptorDraft extends Registry {
  text: string;
  declared: Descriptor;
}

/** `file` is where the text came from, so that a fault in it is named there. */
export function readDraft(env: Environment, root: string, file: string, text: string): DescriptorDraft {
  const descriptor = parseYaml(file, text);
  const declared = parseFile(descriptor, descriptorSchema, []);
  const repos = readRepos(descriptor, declared, (given) => resolvePath(env, root, given));
  return { root, text, descriptor, declared, repos };
}

export function withEntries(
  env: Environment,
  draft: DescriptorDraft,
  entries: readonly RegistryEntry[],
): DescriptorDraft {
  const { file } = draft.descriptor;
  return readDraft(env, draft.root, file, editYaml(file, draft.text, registryEdits(draft.descriptor, entries)));
}

export const withUnits = (env: Environment, draft: DescriptorDraft, units: readonly FoundUnit[]): DescriptorDraft =>
  withEntries(env, draft, matchUnits(draft, withoutSplitCheckouts(draft, units)));

const EMPTY_BOARD = `# The team's tasks. "deck board new" adds one, and "deck board template" shows every key.
version: 1
tasks:
`;

/** Gives a new descriptor an empty board in its collection, unless it declares one. */
export function withBoard(
  env: Environment,
  draft: DescriptorDraft,
  { collection, name }: { collection: string; name: string },
): { draft: DescriptorDraft; files: PlannedFile[] } {
  if (draft.declared.backlog.length > 0) return { draft, files: [] };
  const [{ file }, board] = [draft.descriptor, `boards/${name}.yaml`];
  const text = editYaml(file, draft.text, [
    { append: ['backlog'], value: { type: 'tasks', file: IN_COLLECTION + board } },
  ]);
  return {
    draft: readDraft(env, draft.root, file, text),
    files: [planText(path.join(collection, board), EMPTY_BOARD)],
  };
}

const text = z.string().optional();

export const registryEntrySchema = z.object({
  name: z.string(),
  path: z.string(),
  remote: text,
  remote_id: text,
  revision: text,
  change: z.enum(['added', 'updated', 'unchanged']),
});
export type RegistryEntry = z.infer<typeof registryEntrySchema>;

interface Registry {
  root: string;
  descriptor: YamlFile;
  repos: ReadonlyMap<string, Repo>;
}

/** The keys that an import owns. Every other key is a person's. */
export const IMPORTED_KEYS = ['path', 'remote', 'remote_id', 'revision'] as const;

/** Those of an entry, but for its path. */
export function importedKeysOf(descriptor: YamlFile, name: string): Omit<FoundUnit, 'path'> {
  const values = IMPORTED_KEYS.map((key) => [key, valueAt(descriptor.text, ['repos', name, key])] as const);
  return Object.fromEntries(values.filter(([key, value]) => key !== 'path' && typeof value === 'string'));
}

// `--repos` splits at commas and spaces, and a pack's folder is named after its repository.
const toRepoName = (words: string): string => words.replace(/[\s,/\\]+/g, '-').replace(/^[.-]+/, '') || 'root';

/**
 * Names the units. One that the registry knows by its folder keeps its name. So does one whose entry has lost its
 * folder, unless `moves` is false.
 */
export function matchUnits<Unit extends FoundUnit>(
  registry: Registry,
  units: readonly Unit[],
  { moves = true } = {},
): (Unit & RegistryEntry)[] {
  const { root, repos } = registry;
  const dirOf = (unit: FoundUnit): string => realPath(path.resolve(root, unit.path));
  const byDir = new Map([...repos.values()].reverse().map((repo) => [repo.dir && realPath(repo.dir), repo]));
  const found = new Map(units.map((unit) => [dirOf(unit), unit]));
  const shortName = (unit: FoundUnit): string =>
    toRepoName(unit.name ?? path.basename(path.resolve(root, unit.path), '.git'));
  const claims = new Map<string, number>();
  for (const [dir, unit] of found) {
    if (!byDir.has(dir)) claims.set(shortName(unit), (claims.get(shortName(unit)) ?? 0) + 1);
  }
  // An entry that lies outside the root is not the layout's to move, cloned or not.
  const isPlaced = ({ dir, path: given }: Repo): boolean =>
    !moves || (dir !== null && (isDirectory(dir) || found.has(dir) || /^(\.\.|[/~])/.test(given ?? '')));
  const taken = new Set([...repos.values()].filter(isPlaced).map(({ name }) => name));
  const freshName = (unit: FoundUnit): string => {
    const short = shortName(unit);
    const base = claims.get(short) === 1 && !taken.has(short) ? short : toRepoName(unit.path);
    let name = base;
    for (let count = 2; taken.has(name); count++) name = `${base}-${count}`;
    taken.add(name);
    return name;
  };
  return [...found].map(([dir, unit]) => {
    const known = byDir.get(dir);
    const entry = { ...unit, name: known?.name ?? freshName(unit), path: known?.path ?? unit.path };
    const isChanged = changedKeys(registry.descriptor, entry).length > 0;
    return { ...entry, change: !repos.has(entry.name) ? 'added' : isChanged ? 'updated' : 'unchanged' };
  });
}

/** Leaves out each checkout that the registry has as its packages. */
export function withoutSplitCheckouts({ root, repos }: Registry, units: readonly FoundUnit[]): FoundUnit[] {
  const dirs = new Set([...repos.values()].flatMap(({ dir }) => (dir && isDirectory(dir) ? realPath(dir) : [])));
  const split = new Set([...dirs].flatMap((dir) => findCheckout(dir)?.top ?? []).filter((top) => !dirs.has(top)));
  return units.filter((unit) => !split.has(realPath(path.resolve(root, unit.path))));
}

function changedKeys(descriptor: YamlFile, entry: Omit<RegistryEntry, 'change'>): (typeof IMPORTED_KEYS)[number][] {
  return IMPORTED_KEYS.filter(
    (key) => entry[key] && entry[key] !== valueAt(descriptor.text, ['repos', entry.name, key]),
  );
}

export function registryEdits(descriptor: YamlFile, entries: readonly RegistryEntry[]): YamlEdit[] {
  return entries.flatMap((entry): YamlEdit[] => {
    const values = changedKeys(descriptor, entry).map((key) => [key, entry[key]] as const);
    if (entry.change === 'added') return [{ set: ['repos', entry.name], value: Object.fromEntries(values) }];
    return values.map(([key, value]) => ({ set: ['repos', entry.name, key], value }));
  });
}

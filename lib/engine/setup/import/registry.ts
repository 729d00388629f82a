import path from 'node:path';
import * as z from 'zod';
import type { Repo } from '@/lib/engine/workspace/workspace';
import { isDirectory, realPath } from '@/lib/system/files';
import type { YamlEdit } from '@/lib/system/yaml-edit';
import { valueAt, type YamlFile } from '@/lib/system/yaml-read';
import type { FoundUnit } from './unit';

const text = z.string().optional();

export const importedSchema = z.object({
  name: z.string(),
  path: z.string(),
  remote: text,
  remote_id: text,
  revision: text,
  change: z.enum(['added', 'updated', 'unchanged']),
});
export type Imported = z.infer<typeof importedSchema>;

export interface Registry {
  root: string;
  descriptor: YamlFile;
  repos: ReadonlyMap<string, Repo>;
}

/** The keys that an import owns. Every other key is a person's. */
const IMPORTED_KEYS = ['path', 'remote', 'remote_id', 'revision'] as const;

// `--repos` splits at commas and spaces, and a pack's folder is named after its repository.
const asName = (words: string): string => words.replace(/[\s,/\\]+/g, '-').replace(/^[.-]+/, '') || 'root';

/** Names the units. One that the registry knows, by folder or as an entry whose folder is gone, keeps its name. */
export function matchUnits(registry: Registry, units: readonly FoundUnit[]): Imported[] {
  const { root, repos } = registry;
  const dirOf = (unit: FoundUnit): string => realPath(path.resolve(root, unit.path));
  const byDir = new Map([...repos.values()].reverse().map((repo) => [repo.dir && realPath(repo.dir), repo]));
  const found = new Map(units.map((unit) => [dirOf(unit), unit]));
  const shortName = (unit: FoundUnit): string =>
    asName(unit.name ?? path.basename(path.resolve(root, unit.path), '.git'));
  const claims = new Map<string, number>();
  for (const [dir, unit] of found) {
    if (!byDir.has(dir)) claims.set(shortName(unit), (claims.get(shortName(unit)) ?? 0) + 1);
  }
  // An entry that lies outside the root is not the layout's to move, cloned or not.
  const isPlaced = ({ dir, path: given }: Repo): boolean =>
    dir !== null && (isDirectory(dir) || found.has(dir) || /^(\.\.|[/~])/.test(given ?? ''));
  const taken = new Set([...repos.values()].filter(isPlaced).map(({ name }) => name));
  const freshName = (unit: FoundUnit): string => {
    const short = shortName(unit);
    const base = claims.get(short) === 1 && !taken.has(short) ? short : asName(unit.path);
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

function changedKeys(descriptor: YamlFile, entry: Omit<Imported, 'change'>): (typeof IMPORTED_KEYS)[number][] {
  return IMPORTED_KEYS.filter(
    (key) => entry[key] && entry[key] !== valueAt(descriptor.text, ['repos', entry.name, key]),
  );
}

export function registryEdits(descriptor: YamlFile, entries: readonly Imported[]): YamlEdit[] {
  return entries.flatMap((entry): YamlEdit[] => {
    const values = changedKeys(descriptor, entry).map((key) => [key, entry[key]] as const);
    if (entry.change === 'added') return [{ set: ['repos', entry.name], value: Object.fromEntries(values) }];
    return values.map(([key, value]) => ({ set: ['repos', entry.name, key], value }));
  });
}

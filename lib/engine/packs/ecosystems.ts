import path from 'node:path';
import type { Knowledge } from '@/lib/engine/knowledge';
import { configFile } from '@/lib/engine/workspace/pack-detect';
import { shippedPackDirs } from '@/lib/engine/workspace/workspace';
import { DeckError, formatSource, type Source } from '@/lib/system/errors';
import { blobIdOf, everyNameIn, isFile } from '@/lib/system/files';
import { globMatcher } from '@/lib/system/glob';
import { digest } from '@/lib/system/names';
import { isShipped } from '@/lib/system/package';
import type { Problem } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import { readYaml } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';
import { readPacks } from './load';
import { type EcosystemEntry, type EcosystemReports, ecosystemsFileSchema } from './schemas/ecosystems';
import { wordsOf } from './scripts';

const STEPS = ['read', 'prepare', 'refresh', 'build', 'link', 'prove', 'versions'] as const;
export type StepName = (typeof STEPS)[number];

/** One kind of package, as a pack describes it. */
export interface Ecosystem {
  id: string;
  /** Its keys after overrides. */
  entry: EcosystemEntry;
  /** Each with the folder of the pack that gave it. */
  steps: Partial<Record<StepName, { command: string; packDir: string }>>;
  /** With the folder of the pack that gave them filled in. */
  reports: EcosystemReports | undefined;
  /** The folder of the pack that declares it. */
  packDir: string;
  source: Source;
  /** These take a path from a checkout's top. A manifest is a setting too. */
  isManifest(file: string): boolean;
  isSetting(file: string): boolean;
}

/** Those that ship with deck, under those of the team's packs. Use as `knowledge.part(readEcosystems)`. */
export function readEcosystems(knowledge: Knowledge): Ecosystem[] {
  const own = knowledge.part(readPacks).packs.map(({ dir }) => dir);
  return ecosystemsOf(own, knowledge.warnings);
}

/** The same for given packs, where there is no workspace yet. */
export function ecosystemsOf(packDirs: readonly string[], warnings: Problem[]): Ecosystem[] {
  const merged = new Map<string, Ecosystem>();
  for (const packDir of unique([...shippedPackDirs(), ...packDirs])) {
    const yaml = readYaml(configFile(packDir, 'ecosystems'));
    if (!yaml.exists) continue;
    for (const [index, entry] of parseFile(yaml, ecosystemsFileSchema, warnings).ecosystems.entries()) {
      const source = yaml.sourceOf(['ecosystems', index]);
      merged.set(entry.id, withEntry(merged.get(entry.id), entry, packDir, source));
    }
  }
  return [...merged.values()].filter(({ entry }) => entry.manifests?.length);
}

function withEntry(earlier: Ecosystem | undefined, given: EcosystemEntry, packDir: string, source: Source): Ecosystem {
  const { id } = given;
  if (earlier && !given.overrides) {
    const message = `The ecosystem ${id} is declared at ${formatSource(earlier.source)} already.`;
    throw new DeckError('conflict', message, 'Add "overrides: true" to change it, or choose another id.', source);
  }
  // How a shipped pack gets reports is no part of what a team has declared, or of what is installed.
  const { reports: givenReports, ...rest } = given;
  const entry = { ...earlier?.entry, ...(isShipped(source.file) ? rest : given) };
  const reports = givenReports ? inPackDir(givenReports, packDir) : earlier?.reports;
  const lacking = [!entry.manifests && 'manifests', !entry.read && 'read', entry.link && !entry.prove && 'prove'];
  const key = lacking.find(Boolean);
  if (key) throw new DeckError('invalid_file', `The ecosystem ${id} has no "${key}".`, 'Add that key.', source);
  const steps = { ...earlier?.steps };
  for (const name of STEPS) {
    const command = given[name];
    if (command !== undefined) steps[name] = command.trim() ? { command, packDir } : undefined;
  }
  const isManifest = nameMatcher(entry.manifests ?? []);
  const isOther = globMatcher((entry.settings ?? []).map((glob) => `**/${glob}`));
  const isSetting = (file: string): boolean => isManifest(file) || isOther(file);
  return { id, entry, steps, reports, packDir: earlier?.packDir ?? packDir, source, isManifest, isSetting };
}

function inPackDir({ options = {}, paths = {}, wrappers, ...rest }: EcosystemReports, dir: string): EcosystemReports {
  const fill = (text: string): string => text.replaceAll('${pack.dir}', () => dir);
  const fillAll = (vars: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(vars).map(([name, value]) => [name, fill(value)]));
  return { ...rest, options: fillAll(options), paths: fillAll(paths), wrappers: wrappers && fill(wrappers) };
}

function nameMatcher(globs: readonly string[]): (file: string) => boolean {
  const matches = globMatcher(globs);
  return (file) => matches(file.slice(file.lastIndexOf('/') + 1));
}

/** The files of its packs that an ecosystem's commands name, and those beside them. */
export function scriptsOf({ steps }: Ecosystem): string[] {
  const named = Object.values(steps).flatMap((step) =>
    step ? wordsOf(step.command.replaceAll('${pack.dir}', '/@pack')).flatMap((word) => inPack(step.packDir, word)) : [],
  );
  return unique(named.map((file) => path.dirname(file)))
    .flatMap((dir) => everyNameIn(dir).map((name) => path.join(dir, name)))
    .filter((file) => isFile(file) && !/\.(md|pyc|swp)$|~$/.test(file));
}

const inPack = (packDir: string, word: string): string[] =>
  word.startsWith('/@pack/') ? [path.join(packDir, word.slice('/@pack/'.length))] : [];

/** A digest of all that the team has declared of it. It is the same on every machine. */
export function definitionOf(ecosystem: Ecosystem): string {
  const scripts = scriptsOf(ecosystem).filter((file) => !isShipped(file));
  return digest(JSON.stringify([ecosystem.entry, scripts.map(blobIdOf)]));
}

import path from 'node:path';
import * as z from 'zod';
import { ecosystemsFileSchema } from '@/lib/engine/packs/schemas/ecosystems';
import { executorsFileSchema } from '@/lib/engine/packs/schemas/executors';
import { gatesFileSchema } from '@/lib/engine/packs/schemas/gates';
import { pricingFileSchema } from '@/lib/engine/packs/schemas/pricing';
import { catalogFileSchema, profilesFileSchema } from '@/lib/engine/packs/schemas/toggles';
import { readSourcesFile } from '@/lib/engine/packs/vendor/sources-file';
import { configFile, readDetect } from '@/lib/engine/workspace/pack-detect';
import { DeckError } from '@/lib/system/errors';
import { isDirectory, isFile, readJson } from '@/lib/system/files';
import { nearMissOf } from '@/lib/system/nearest';
import { packagePath } from '@/lib/system/package';
import { collectProblem, type Problem, uniqueProblems } from '@/lib/system/problems';
import { readYaml } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';
import { readDocuments } from './documents';
import { checkMeasures } from './measures';
import { limitedRules, readMountFile } from './mount-file';
import { parsePatterns } from './patterns';

const manifestSchema = z.object({
  name: z.string().trim().min(1),
  description: z.string().optional().catch(undefined),
});
const manifestFile = (dir: string): string => path.join(dir, '.claude-plugin', 'plugin.json');

export function readManifest(dir: string): z.infer<typeof manifestSchema> | null {
  const file = manifestFile(dir);
  const data = readJson(file);
  if (data === undefined) return null;
  const { data: manifest } = manifestSchema.safeParse(data);
  if (manifest) return manifest;
  throw new DeckError('invalid_file', 'The plugin manifest has no name.', 'Add "name" with the name of the pack.', {
    file,
  });
}

export function validatePack(dir: string): { errors: Problem[]; warnings: Problem[] } {
  if (!isDirectory(path.join(dir, 'config'))) {
    const message = isDirectory(dir) ? 'This folder has no config folder.' : 'This folder does not exist.';
    const next = 'Name a pack\'s own folder, or start one with "deck pack new".';
    return { errors: [{ message, next, source: { file: dir } }], warnings: [] };
  }
  const usual: [string, string][] = [
    [manifestFile(dir), 'Claude Code cannot load the pack as a plugin'],
    [configFile(dir, 'detect'), 'the pack names no prerequisite'],
    [configFile(dir, 'toggles'), 'the pack declares no toggle'],
    [configFile(dir, 'gates'), 'the pack verifies nothing'],
  ];
  const warnings: Problem[] = usual
    .filter(([file]) => !isFile(file))
    .map(([file, so]) => ({
      message: `This file is absent, so ${so}.`,
      next: 'If you want it, "deck pack new NAME --dir DIR --force" adds it.',
      source: { file },
    }));
  const errors = PARTS.flatMap((part) => packFileFaults(dir, part, warnings));
  const { errors: inRules, problems } = readDocuments(dir);
  return {
    errors: uniqueProblems([...errors, ...inRules]),
    warnings: [...warnings, ...problems, ...misspeltRungs(dir)],
  };
}

const PARTS = [
  'manifest',
  'detect',
  'gates',
  'toggles',
  'profiles',
  'mount',
  'sources',
  'executors',
  'ecosystems',
  'patterns',
  'pricing',
] as const;
export type PackPart = (typeof PARTS)[number];

/** What is wrong in one file of a pack, as far as that shows without a workspace. */
export function packFileFaults(dir: string, part: PackPart, warnings: Problem[]): Problem[] {
  const faults: Problem[] = [];
  const parse = (schema: z.ZodType) => (): unknown => parseFile(readYaml(configFile(dir, part)), schema, warnings);
  const readers: Record<PackPart, () => unknown> = {
    manifest: () => readManifest(dir),
    detect: () => readDetect(dir, warnings),
    gates: () => checkGates(dir, faults, warnings),
    toggles: () => checkToggles(dir, faults, warnings),
    profiles: parse(profilesFileSchema),
    mount: () => [readMountFile(dir, warnings), limitedRules(dir)],
    sources: () => isFile(configFile(dir, 'sources')) && readSourcesFile(dir, warnings),
    executors: parse(executorsFileSchema),
    ecosystems: parse(ecosystemsFileSchema),
    patterns: () => parsePatterns(readYaml(configFile(dir, part)), warnings),
    pricing: parse(pricingFileSchema),
  };
  collectProblem(faults, readers[part]);
  return faults;
}

/** Another pack may add rungs, so only a near miss of one of deck's own is named. */
function misspeltRungs(dir: string): Problem[] {
  const read = (): Problem[] => {
    const core = readYaml(configFile(packagePath('packs', 'core'), 'toggles.core'));
    const ladder = parseFile(core, catalogFileSchema, []).toggles.find(({ id }) => id === 'gate_level')?.values ?? [];
    const yaml = readYaml(configFile(dir, 'gates'));
    return parseFile(yaml, gatesFileSchema, []).gates.flatMap(({ id, from_level = '' }, index) => {
      const meant = nearMissOf(from_level, ladder);
      const message = `The from_level "${from_level}" of the gate ${id} is none of deck's rungs.`;
      return meant
        ? { message, next: `Did you mean "${meant}"?`, source: yaml.sourceOf(['gates', index, 'from_level']) }
        : [];
    });
  };
  return collectProblem([], read) ?? [];
}

function checkGates(dir: string, faults: Problem[], warnings: Problem[]): void {
  const yaml = readYaml(configFile(dir, 'gates'));
  const { gates } = parseFile(yaml, gatesFileSchema, warnings);
  gates.forEach(({ id, per_repo, once, overrides, only_repos, measures = [] }, index) => {
    const source = yaml.sourceOf(['gates', index]);
    collectProblem(faults, () => checkMeasures(measures, (at) => yaml.sourceOf(['gates', index, 'measures', ...at])));
    if (overrides) return;
    if (!per_repo?.trim() && !once?.trim()) {
      faults.push({ message: `The gate ${id} has no command.`, next: 'Give it "per_repo" or "once".', source });
    }
    const meets = (other: string[] | undefined): boolean =>
      !other?.length || !only_repos?.length || other.some((repo) => only_repos.includes(repo));
    if (gates.slice(0, index).some((other) => other.id === id && meets(other.only_repos))) {
      faults.push({ message: `The gate ${id} stands twice.`, next: 'Rename one.', source });
    }
  });
}

function checkToggles(dir: string, faults: Problem[], warnings: Problem[]): void {
  const yaml = readYaml(configFile(dir, 'toggles'));
  const { toggles } = parseFile(yaml, catalogFileSchema, warnings);
  toggles.forEach(({ id, overrides }, index) => {
    if (overrides || toggles.findIndex((other) => other.id === id) === index) return;
    faults.push({
      message: `The toggle ${id} stands twice.`,
      next: 'Rename one.',
      source: yaml.sourceOf(['toggles', index]),
    });
  });
}

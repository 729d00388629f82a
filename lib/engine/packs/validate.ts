import path from 'node:path';
import * as z from 'zod';
import { checkMeasures } from '@/lib/engine/gates/measures';
import { gatesFileSchema } from '@/lib/engine/gates/schema';
import { catalogFileSchema, profilesFileSchema } from '@/lib/engine/toggles/schema';
import { readLedger } from '@/lib/engine/vendor/ledger';
import { DeckError } from '@/lib/system/errors';
import { isDirectory, isFile } from '@/lib/system/files';
import { readJson } from '@/lib/system/json';
import { collectProblem, type Problem } from '@/lib/system/problems';
import { readYaml } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';
import { configFile, readDetect } from './detect';
import { readDocuments } from './documents';
import { mountFileSchema } from './mount';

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
  return { errors: faultsOf(dir, warnings), warnings: [...warnings, ...readDocuments(dir).problems] };
}

/** What is wrong in the files that a pack has. One broken file hides no other. */
export function faultsOf(dir: string, warnings: Problem[]): Problem[] {
  const faults: Problem[] = [];
  const readers = [
    () => readManifest(dir),
    () => readDetect(dir, warnings),
    () => checkGates(dir, faults, warnings),
    () => checkToggles(dir, faults, warnings),
    () => parseFile(readYaml(configFile(dir, 'profiles')), profilesFileSchema, warnings),
    () => parseFile(readYaml(configFile(dir, 'mount')), mountFileSchema, warnings),
    () => isFile(configFile(dir, 'sources')) && readLedger(dir, warnings),
  ];
  for (const read of readers) collectProblem<unknown>(faults, read);
  return faults;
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

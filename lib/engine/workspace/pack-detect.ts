import path from 'node:path';
import * as z from 'zod';
import type { Problem } from '@/lib/system/problems';
import { readYaml } from '@/lib/system/yaml-read';
import { field, parseFile } from '@/lib/system/yaml-schema';

const prerequisiteSchema = z.union(
  [
    field.name.transform((name) => ({ name, required: true })),
    z.object({
      name: field.name.describe('The program.'),
      required: field.flag.default(true).describe('false: the pack works without it.'),
    }),
  ],
  { error: 'a tool name, or a map with name and required' },
);

export const detectSchema = z.object({
  version: field.version,
  markers: field.list(field.name).describe('Files that mark a workspace root, for a pack in DECK_PACKS.'),
  prerequisites: field.list(prerequisiteSchema).describe('Programs that must be on PATH.'),
  requires: field.list(field.name).describe('Packs that merge before this one.'),
  scope: field.text.optional().describe('The scope that a listed pack waits for. In a collection the folder decides.'),
});

export type Detect = z.output<typeof detectSchema>;

export const configFile = (packDir: string, name: string): string => path.join(packDir, 'config', `${name}.yaml`);

export function readDetect(packDir: string, warnings: Problem[]): Detect {
  const yaml = readYaml(configFile(packDir, 'detect'));
  return yaml.exists ? parseFile(yaml, detectSchema, warnings) : { markers: [], prerequisites: [], requires: [] };
}

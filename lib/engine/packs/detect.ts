import path from 'node:path';
import * as z from 'zod';
import type { Problem } from '@/lib/system/problems';
import { readYaml } from '@/lib/system/yaml-read';
import { field, parseFile } from '@/lib/system/yaml-schema';

const prerequisiteSchema = z.union(
  [
    field.name.transform((name) => ({ name, required: true })),
    z.object({ name: field.name, required: field.flag.default(true) }),
  ],
  { error: 'a tool name, or a map with name and required' },
);

export const detectSchema = z.object({
  markers: field.list(field.name),
  prerequisites: field.list(prerequisiteSchema),
  requires: field.list(field.name),
  scope: field.text.optional(),
});

export type Detect = z.output<typeof detectSchema>;

export const configFile = (packDir: string, name: string): string => path.join(packDir, 'config', `${name}.yaml`);

export function readDetect(packDir: string, warnings: Problem[]): Detect {
  return parseFile(readYaml(configFile(packDir, 'detect')), detectSchema, warnings);
}

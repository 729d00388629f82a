import path from 'node:path';
import { stripComments } from 'jsonc-parser/lib/esm/main.js';
import { parse } from 'yaml';
import * as z from 'zod';
import { DeckError, messageOf } from '@/lib/system/errors';
import { isFile, readJson, readText } from '@/lib/system/files';

/** Only pnpm reads the last two. */
export const MANIFEST_NAMES = ['package.json', 'package.yaml', 'package.json5'];
export const DEPENDENCY_FIELDS = [
  'optionalDependencies',
  'dependencies',
  'devDependencies',
  'peerDependencies',
] as const;
export type DependencyField = (typeof DEPENDENCY_FIELDS)[number];

// The package managers pass over a field of the wrong type, and old packages have many.
const text = z.string().optional().catch(undefined);
const record = z.record(z.string(), z.unknown()).catch({});
const texts = record.transform((all) =>
  Object.fromEntries(
    Object.entries(all).flatMap(([key, value]): [string, string][] =>
      typeof value === 'string' || typeof value === 'number' ? [[key, String(value)]] : [],
    ),
  ),
);

const manifestSchema = z.object({
  name: text,
  version: text,
  private: z.unknown().optional(),
  main: text,
  files: z.array(z.string()).catch([]),
  exports: z.unknown().optional(),
  publishConfig: z.object({ directory: text }).catch({ directory: undefined }),
  bin: z.union([z.string(), texts]),
  scripts: texts,
  workspaces: z.unknown().optional(),
  ...{ dependencies: texts, devDependencies: texts, optionalDependencies: texts, peerDependencies: texts },
  ...{ peerDependenciesMeta: record, dependenciesMeta: record },
  ...{ overrides: texts, resolutions: texts, pnpm: z.object({ overrides: texts }).catch({ overrides: {} }) },
});
export type Manifest = z.output<typeof manifestSchema>;

export const emptyManifest = (): Manifest => manifestSchema.parse({});

/** The data of a manifest or of a file of settings. Undefined where there is no such file. */
export function readData(file: string): unknown {
  if (file.endsWith('.json')) return readJson(file);
  const content = readText(file);
  try {
    // Without its comments, JSON5 as people write it is YAML.
    return content === null ? undefined : parse(file.endsWith('.json5') ? stripComments(content) : content);
  } catch (error) {
    const [message = ''] = messageOf(error).split(/:?\n/);
    const line = Number(/at line (\d+)/.exec(message)?.[1]) || undefined;
    throw new DeckError('invalid_file', `This cannot be read: ${message}.`, '', { file, line });
  }
}

export function readManifest(file: string): Manifest {
  const parsed = manifestSchema.safeParse(readData(file));
  if (parsed.success) return parsed.data;
  throw new DeckError('invalid_file', 'This is not a JSON object.', 'Write it as {"name": "..."}.', { file });
}

export const manifestFileIn = (dir: string): string | undefined =>
  MANIFEST_NAMES.map((name) => path.join(dir, name)).find(isFile);

export function manifestIn(dir: string): Manifest {
  const file = manifestFileIn(dir);
  return file ? readManifest(file) : emptyManifest();
}

export interface Declared {
  /** The name that the code imports. */
  key: string;
  spec: string;
  /** The first is the one whose range is installed. */
  fields: [DependencyField, ...DependencyField[]];
}

/** Each name once, in however many fields it stands. */
export function declaredIn(manifest: Manifest, fields: readonly DependencyField[] = DEPENDENCY_FIELDS): Declared[] {
  const all = new Map<string, Declared>();
  for (const field of fields)
    for (const [key, spec] of Object.entries(manifest[field])) {
      const known = all.get(key);
      if (known) known.fields.push(field);
      else all.set(key, { key, spec, fields: [field] });
    }
  return [...all.values()];
}

export const withoutScope = (name: string): string => name.replace(/^@[^/]+\//, '');

// What Cargo says, and the files that it reads.
import { existsSync, readFileSync } from 'node:fs';
import { parse } from 'smol-toml';
import * as z from 'zod';
import { Failure, tryTool } from '@/packs/support/script';

const dependencySchema = z.object({
  /** The crate's own name, also where the manifest renames it. */
  name: z.string(),
  req: z.string(),
  kind: z.string().nullable(),
  source: z.string().nullable(),
  path: z.string().optional(),
});
export type Dependency = z.output<typeof dependencySchema>;

const crateSchema = z.object({
  name: z.string(),
  version: z.string(),
  source: z.string().nullable(),
  manifest_path: z.string(),
  dependencies: z.array(dependencySchema),
  features: z.record(z.string(), z.unknown()),
  targets: z.array(z.object({ name: z.string(), kind: z.array(z.string()) })),
});
export type Crate = z.output<typeof crateSchema>;

const metadataSchema = z.object({
  packages: z.array(crateSchema),
  workspace_root: z.string(),
  target_directory: z.string(),
  build_directory: z.string().optional(),
});
export type Metadata = z.output<typeof metadataSchema>;

export const METADATA = ['metadata', '--format-version=1', '--color=never'];

export const parseMetadata = (json: string): Metadata => metadataSchema.parse(JSON.parse(json));

export type Table = Record<string, unknown>;

export const isTable = (value: unknown): value is Table => typeof value === 'object' && value !== null;

/** The table under some keys, or an empty one. */
export function tableAt(value: unknown, ...keys: string[]): Table {
  const found = keys.reduce((outer, key) => (isTable(outer) ? outer[key] : undefined), value);
  return isTable(found) ? found : {};
}

export const readToml = (file: string): Table => parse(new TextDecoder().decode(readFileSync(file)));

const lockSchema = z.looseObject({
  package: z
    .array(
      z.looseObject({
        name: z.string(),
        version: z.string(),
        source: z.string().optional(),
        dependencies: z.array(z.string()).default([]),
      }),
    )
    .default([]),
});
export type Lock = z.output<typeof lockSchema>;

export const readLock = (file: string): Lock => lockSchema.parse(existsSync(file) ? readToml(file) : {});

/** Cargo's error and its deepest cause, as one clause. */
export function reasonIn(stderr: string): string {
  const error = /^error: (.*)/m.exec(stderr)?.[1] ?? stderr.trim().split('\n').at(-1) ?? '';
  const cause = [...stderr.matchAll(/^Caused by:\n\s*(.*)/gm)].at(-1)?.[1];
  return cause ? `${error}: ${cause}` : error;
}

/** What Cargo prints. Its remarks go to the log. */
export function cargo(args: readonly string[]): string {
  const { ok, stdout, stderr } = tryTool('cargo', args, { vars: { CARGO_TERM_COLOR: 'never' } });
  console.error(`$ cargo ${args.join(' ')}\n${stderr}`.trim());
  if (!ok) throw new Failure(reasonIn(stderr));
  return stdout;
}

export const askMetadata = (...flags: string[]): Metadata => parseMetadata(cargo([...METADATA, ...flags]));

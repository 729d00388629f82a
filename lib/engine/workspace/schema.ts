import * as z from 'zod';
import { field } from '@/lib/system/yaml-schema';

const text = field.text.optional();

export const repoSchema = z.object({
  path: text,
  impacts: field.list(field.name),
  couples: field.list(field.name),
  downstream: field.flag.default(false),
  role: text,
  remote_id: text,
  build_target: text,
});

export const targetSchema = z.object({ host: field.name, alias: text, role: text, notes: text });

const linkSchema = z
  .object({ type: field.name, url: z.url('a URL with its scheme').optional(), file: text })
  .refine((link) => (link.url === undefined) !== (link.file === undefined), 'a link with exactly one of url and file');

/** A board source. Its keys depend on its type. */
const backlogSchema = z.array(z.record(z.string(), z.unknown()));

export const scopeSchema = z.object({
  title: text,
  repos: field.list(field.name),
  backlog: backlogSchema.optional(),
  lives_in: field.list(linkSchema),
});

const packsRoot = z.union([z.string(), z.array(z.string())], { error: 'a path or a list of paths' });

export const descriptorSchema = z.object({
  version: text,
  repos: field.map(repoSchema),
  packs_root: packsRoot.optional(),
  packs: field.list(field.name),
  paths: field.map(field.name),
  targets: field.list(targetSchema),
  scopes: field.map(scopeSchema),
  backlog: backlogSchema.default([]),
  ignore: field.list(field.name),
  requires_files: field.list(field.name),
  /** The older name of `requires_files`. */
  requires: field.list(field.name),
  instruction_files: z.array(field.name).optional(),
  metrics_dir: text,
});

export const machineSchema = z.object({
  version: text,
  root: text,
  descriptor: text,
  packs_root: packsRoot.optional(),
  paths: field.map(field.name),
  targets: field.list(targetSchema),
});

export type Descriptor = z.output<typeof descriptorSchema>;
export type Machine = z.output<typeof machineSchema>;
export type Target = z.output<typeof targetSchema>;

import path from 'node:path';
import * as z from 'zod';

import { AGENTS } from '@/lib/engine/workspace/schema';

import { fileNameOf } from '@/lib/system/names';

/** Begins the name of each file and skill that deck places among an agent's own. */
export const PREFIX = 'deck-';
/** Stands for the root in a list of repositories. */
export const ROOT = '<workspace>';
/** The holder of a mount that no agent's session made. */
export const TERMINAL = 'terminal';

export const agentSchema = z.enum(AGENTS);
export type Agent = z.infer<typeof agentSchema>;

const names = z.array(z.string());
const optionalText = z.string().nullable().default(null);

/** A pack's text inside a mounted file: the whole source, what follows its front matter, or a skill renamed. */
const excerptSchema = z.object({
  source: z.string(),
  source_hash: z.string(),
  pack: optionalText,
  form: z.enum(['whole', 'body', 'skill']),
  hash: z.string(),
});
export type Excerpt = z.infer<typeof excerptSchema>;

/** Text that belongs to no pack: a heading, a task's brief, or a copy of a file that this one would hide. */
const frameSchema = z.object({
  text: z.string(),
  brief_of: z.string().optional(),
  mirrors: z.object({ file: z.string(), mark: z.string().nullable() }).optional(),
});
export type Frame = z.infer<typeof frameSchema>;
export type Piece = Excerpt | Frame;

export const fileEntrySchema = z.object({
  kind: z.enum(['rule', 'agent', 'skill', 'file']),
  repo: z.string(),
  path: z.string(),
  source: optionalText,
  mode: z.string().default('copy'),
  hash: z.string().default(''),
  source_hash: optionalText,
  pack: optionalText,
  /** Absent for a plain copy of `source`. */
  pieces: z.array(z.union([excerptSchema, frameSchema])).optional(),
});
export type FileEntry = z.infer<typeof fileEntrySchema>;

export const pluginEntrySchema = z.object({
  kind: z.literal('plugin'),
  repo: z.string(),
  path: z.string(),
  /** Only what deck added. */
  plugins: names.default([]),
  marketplace: optionalText,
  marketplace_source: z.unknown().optional(),
  pack: optionalText,
  /** The settings before any mount, to give the same bytes back. Null when there was no file. */
  original: optionalText,
});
export type PluginEntry = z.infer<typeof pluginEntrySchema>;

export const blockedSchema = z.object({
  kind: z.string(),
  repo: z.string(),
  path: z.string(),
  source: optionalText,
  pack: optionalText,
  why: z.string().default('another file is there'),
});
export type Blocked = z.infer<typeof blockedSchema>;

/** A folder that is mounted into. */
const mountFolderSchema = z.object({
  repo: z.string(),
  dir: z.string(),
  /** Null outside git. `prefix` is the folder below the checkout's top. */
  exclude: z.object({ file: z.string(), marker: z.string(), prefix: z.string() }).nullable(),
  /** The pack that takes new files. */
  pack: z.object({ name: z.string(), dir: z.string() }).nullable(),
  /** What lay in the agents' folders before any mount, and so is not new. */
  found: names,
});
export type MountFolder = z.infer<typeof mountFolderSchema>;

export const manifestSchema = z.object({
  task: z.string(),
  session: z.string().default('default'),
  created: z.string(),
  /** The root to which its paths belong, so that they can follow a move. */
  root: optionalText,
  pid: z.number().nullable().default(null),
  holders: names.default([TERMINAL]),
  /** Written to. */
  repos: names.default([]),
  /** Asked for, after expansion. */
  mounted: names.default([]),
  entries: z.array(z.union([fileEntrySchema, pluginEntrySchema])),
  blocked: z.array(blockedSchema).default([]),
  named: names.default([]),
  agents: z.array(agentSchema).default(['claude']),
  scope: optionalText,
  brief: optionalText,
  places: z.array(mountFolderSchema).default([]),
  /** Unmounted but for what is not saved. */
  leftover: z.boolean().default(false),
});
export type Manifest = z.infer<typeof manifestSchema>;
export type Entry = Manifest['entries'][number];

export const isFileEntry = (entry: Entry): entry is FileEntry => entry.kind !== 'plugin';
export const isPluginEntry = (entry: Entry): entry is PluginEntry => entry.kind === 'plugin';

export const mountsDir = (stateDir: string): string => path.join(stateDir, 'mounts');
export const manifestFile = (stateDir: string, task: string): string =>
  path.join(mountsDir(stateDir), `${fileNameOf(task)}.json`);

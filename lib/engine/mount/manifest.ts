import path from 'node:path';
import * as z from 'zod';
import { findCheckout } from '@/lib/engine/checkout/find';
import { mountManifests } from '@/lib/engine/workspace/mounts';
import { AGENTS } from '@/lib/engine/workspace/schema';
import { DeckError } from '@/lib/system/errors';
import { readJson } from '@/lib/system/json';
import { fileNameOf } from '@/lib/system/names';
import { linkTo } from './disk';

/** Stands for the root in a list of repositories. */
export const ROOT = '<workspace>';
/** The holder of a mount that no agent's session made. */
export const TERMINAL = 'terminal';

export const agentSchema = z.enum(AGENTS);
export type Agent = z.infer<typeof agentSchema>;

const names = z.array(z.string());
const optionalText = z.string().nullable().default(null);

/** A pack's text inside a mounted file: the whole source, or what follows its front matter. */
const excerptSchema = z.object({
  source: z.string(),
  source_hash: z.string(),
  pack: optionalText,
  form: z.enum(['whole', 'body']),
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
const placeSchema = z.object({
  repo: z.string(),
  dir: z.string(),
  /** Null outside git. `prefix` is the folder below the checkout's top. */
  exclude: z.object({ file: z.string(), marker: z.string(), prefix: z.string() }).nullable(),
  /** The pack that takes new files. */
  pack: z.object({ name: z.string(), dir: z.string() }).nullable(),
  /** What lay in the agents' folders before any mount, and so is not new. */
  found: names,
});
export type Place = z.infer<typeof placeSchema>;

export const manifestSchema = z.object({
  task: z.string(),
  session: z.string().default('default'),
  created: z.string(),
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
  places: z.array(placeSchema).default([]),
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

/** Each manifest under the file that holds it, oldest first. */
export function readManifests({ root, stateDir }: { root: string; stateDir: string }): Map<string, Manifest> {
  const all = mountManifests(stateDir).map((file): [string, Manifest] => {
    const parsed = manifestSchema.safeParse(readJson(file));
    if (parsed.success) return [file, parsed.data.places.length > 0 ? parsed.data : fromOlderShape(root, parsed.data)];
    const next = 'Move it away, and remove the files that it lists by hand.';
    throw new DeckError('invalid_file', 'This is no manifest of a mount.', next, { file });
  });
  return new Map(all.sort(([, a], [, b]) => a.created.localeCompare(b.created)));
}

/** The earlier tool kept no list of folders, and at first placed links. */
function fromOlderShape(root: string, manifest: Manifest): Manifest {
  const entries = manifest.entries.map((entry): Entry => {
    const file = path.resolve(root, entry.path);
    const isLink = isFileEntry(entry) && entry.mode !== 'copy';
    return { ...entry, path: file, ...(isLink && entry.source && { hash: linkTo(entry.source) }) };
  });
  const dirOf = (file: string): string => file.replace(/\/(\.claude\/(?!.*\/\.claude\/).*|[^/]+)$/, '');
  const places = [...new Map(entries.map(({ repo, path: file }) => [dirOf(file), repo]))].map(([dir, repo]): Place => {
    const checkout = findCheckout(dir);
    const prefix = checkout ? path.relative(checkout.top, dir) : '';
    const marker = prefix ? `${manifest.task}/${prefix}` : manifest.task;
    const exclude = checkout && { file: path.join(checkout.commonDir, 'info', 'exclude'), marker, prefix };
    return { repo, dir, exclude, pack: null, found: manifest.blocked.map(({ path: file }) => file) };
  });
  return { ...manifest, entries, places, mounted: manifest.mounted.length > 0 ? manifest.mounted : manifest.repos };
}

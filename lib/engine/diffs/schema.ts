import * as z from 'zod';
import { digest } from '@/lib/system/names';

const names = z.array(z.string());
const text = z.string().nullable();

export const diffLineSchema = z.object({
  /** Its number in the old file and in the new one. An added line has no `before`, and a removed one no `after`. */
  before: z.number().nullable(),
  after: z.number().nullable(),
  text: z.string(),
  /** How many characters of a very long line are left out. */
  cut: z.number().optional(),
  /** The file ends with it, and with no line break. */
  unterminated: z.boolean().optional(),
});
export type DiffLine = z.infer<typeof diffLineSchema>;

/** What a file is for, by the patterns of the packs. A `generated` one is folded, and only `code` is expected to be covered. */
export const FILE_KINDS = ['code', 'test', 'generated', 'other'] as const;
export type FileKind = (typeof FILE_KINDS)[number];

export const changedFileSchema = z.object({
  /** From the top of the checkout. */
  path: z.string(),
  status: z.enum(['added', 'modified', 'removed', 'renamed']),
  renamed_from: text,
  /** Set when it changes. */
  mode: z.object({ before: z.string(), after: z.string() }).nullable(),
  /** The unit that holds it. Null for a file that all of a monorepo share. */
  repo: text,
  kind: z.enum(FILE_KINDS),
  added: z.number(),
  removed: z.number(),
  /** The digest of its stored lines. Null where there are none: then `omitted` says why, unless only its name or mode changed. */
  patch: text,
  omitted: text,
  owners: names,
  /** A digest of what it gained and lost, which outlasts a rebase. */
  difference: z.string(),
  /** Each run of added lines: its first line in the head, how many there are, and the first line's number after the merge. */
  additions: z.array(z.tuple([z.number(), z.number(), z.number()])),
});
export type ChangedFile = z.infer<typeof changedFileSchema>;

/** What a task's commits change in one checkout. It holds no source, and is stored once under its digest. */
export const diffSchema = z.object({
  /** The checkout's unit, or the name of its folder where it has several. */
  name: z.string(),
  /** The folder of each unit that has a changed file, from the top of the checkout. */
  folders: z.record(z.string(), z.string()),
  /** The commits that are compared. `from` is null before a repository's first commit. */
  from: text,
  to: z.string(),
  /** The repository's page on its forge. */
  web: z.url({ protocol: /^https?$/ }).nullable(),
  /** False where the team keeps no source on its server. */
  has_source: z.boolean(),
  files: z.array(changedFileSchema),
});
export type Diff = z.infer<typeof diffSchema>;

/** Parsed first, so that the order of its keys is the schema's. */
export const diffId = (diff: Diff): string => digest(JSON.stringify(diffSchema.parse(diff)));

export const secretSchema = z.object({
  /** Such as "an access key". */
  what: z.string(),
  file: z.string(),
  line: z.number(),
  /** Set where only this commit has it, since a later one took it out. */
  commit: text,
  /** That of its file, which a waiver is tied to. */
  difference: z.string(),
});
export type Secret = z.infer<typeof secretSchema>;

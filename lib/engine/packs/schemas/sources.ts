import * as z from 'zod';
import { field } from '@/lib/system/yaml-schema';

const text = field.text.optional();

// The file is edited by hand, and this path is read and replaced: it has no way out of the pack, nor into its config.
const ITEM_PATH = /^(?:skills|agents|rules|commands|hooks)(?:\/(?!\.\.?(?:\/|$))[^/\\]+)*$/;

const vendoredSchema = z.object({
  path: z
    .string()
    .regex(ITEM_PATH, 'a path under skills, agents, rules, commands or hooks, without ".."')
    .describe('The copy, from the top of this pack.'),
  source: field.name.describe('Where it came from: OWNER/REPO on GitHub, a git URL, a folder, or deck:NAME.'),
  from: text.describe('Its path in the source, where that differs.'),
  ref: field.name.default('default').describe('The branch, tag or commit to follow. default is the default branch.'),
  commit: text.describe("The commit that it was taken from; deck's version for deck:NAME."),
  hash: text.describe("The SHA-256 of what was taken. For a folder: each file's path, then its bytes, in path order."),
  executable: z.array(field.name).optional().describe('The files of a folder that were executable when taken.'),
  at: text.describe('When it was first taken.'),
  replaced: text.describe('When "deck pack add --force" last replaced it.'),
  checked: text.describe('When it was last found to be the same as its source.'),
  updated: text.describe('When "deck pack update" last took it.'),
});

const knownSchema = z.object({
  name: field.name.describe('The word to give to "deck pack add".'),
  source: field.name.describe('OWNER/REPO on GitHub, a git URL, or a folder from the top of this pack.'),
  description: text.describe('What it offers.'),
});

export const sourcesFileSchema = z.object({
  version: field.version,
  known: field.list(knownSchema).describe('Short names for sources that the team trusts.'),
  vendored: field.list(vendoredSchema).describe('What "deck pack add" copied into this pack.'),
});

export type Vendored = z.output<typeof vendoredSchema>;
export type SourcesData = z.output<typeof sourcesFileSchema>;

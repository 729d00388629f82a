import * as z from 'zod';
import { checkChangeSchema } from '@/lib/engine/check-changes/schema';
import { secretSchema } from '@/lib/engine/diffs/schema';

const names = z.array(z.string());
const text = z.string().nullable();

/** `checkout` is the name of the diff that holds `file`. */
const place = { repo: z.string(), checkout: z.string() };

const listedChangeSchema = checkChangeSchema.extend({
  ...place,
  blocks: z.boolean(),
  acknowledged: z.object({ actor: z.string(), at: z.string() }).nullable(),
});
export type ListedCheckChange = z.infer<typeof listedChangeSchema>;

const repoCoverageSchema = z.object({
  ...place,
  /** In percent, of all the lines in its reports. Null where no current result measures it. */
  total: z.number().nullable(),
  /** The same if no test ran the added lines of the `unknown` files. This is what is held to the floor. */
  least: z.number().nullable(),
  /** Its `coverage_min`. */
  floor: z.number(),
  /** Of the added lines that can be run. */
  covered: z.number(),
  missed: z.number(),
  /** The first of the files with added lines that no test ran, each with the first of those lines. */
  files: z.array(z.object({ file: z.string(), missed: z.number(), lines: z.array(z.number()) })),
  /** The first of the changed files of code that no report has, and how many there are. */
  unknown: names,
  unknown_count: z.number(),
});
export type RepoCoverage = z.infer<typeof repoCoverageSchema>;

const ownerSchema = z.object({
  owner: z.string(),
  /** Where it owns changed files, and how many. */
  changed: z.array(z.object({ repo: z.string(), files: z.number() })),
  /** The units that it owns, and that the change only reaches. */
  reached: names,
});
export type Owner = z.infer<typeof ownerSchema>;

/** What a reviewer reads beside the verdict. Frozen bundles are stored in this shape. */
export const reviewSchema = z.object({
  /** One for each changed checkout, in merge order. */
  diffs: z.array(
    z.object({
      id: z.string(),
      name: z.string(),
      repos: names,
      files: z.number(),
      added: z.number(),
      removed: z.number(),
    }),
  ),
  /** Those that block come first. */
  check_changes: z.array(listedChangeSchema),
  /** How many notes are not listed. */
  more_notes: z.number(),
  secrets: z.array(secretSchema.extend({ ...place, blocker: text })),
  /** For each changed unit that has a coverage report or a floor. */
  coverage: z.array(repoCoverageSchema),
  owners: z.array(ownerSchema),
});
export type Review = z.infer<typeof reviewSchema>;

export const NO_REVIEW: Review = { diffs: [], check_changes: [], more_notes: 0, secrets: [], coverage: [], owners: [] };

import * as z from 'zod';
import { changedFileSchema, diffLineSchema } from './schema';

const text = z.string().nullable();

const fileViewSchema = changedFileSchema.omit({ additions: true, difference: true }).extend({
  /** The file on its forge: in the head, or on the base where it was removed. */
  url: text,
  /** Of its added lines, by their numbers in the head. `unknown`: it is code, and its unit's reports do not have it. */
  coverage: z
    .object({ state: z.enum(['measured', 'unknown']), covered: z.array(z.number()), missed: z.array(z.number()) })
    .nullable(),
  /** Under `since`: the task changed it then, and does so no more. */
  reverted: z.boolean(),
});
export type FileView = z.infer<typeof fileViewSchema>;

export const checkoutViewSchema = z.object({
  name: z.string(),
  repos: z.array(z.string()),
  /** The folder of each unit that has a changed file, from the top of the checkout. */
  folders: z.record(z.string(), z.string()),
  from: text,
  to: text,
  /** The comparison on its forge. */
  url: text,
  /** `off`: the team keeps no source on its server. `missing`: no machine has sent it. Without `stored`, no file has lines. */
  source: z.enum(['stored', 'off', 'missing']),
  /** By path. */
  files: z.array(fileViewSchema),
});
export type CheckoutView = z.infer<typeof checkoutViewSchema>;

export const patchViewSchema = z.object({
  checkout: z.string(),
  path: z.string(),
  /** `heading` is the line before a hunk that opens its function or class. */
  hunks: z.array(z.object({ heading: text, lines: z.array(diffLineSchema) })),
  /** `whole` would show more of the file. */
  has_more: z.boolean(),
  /** What a reader has to know of these lines, or why there are none. */
  note: text,
});
export type PatchView = z.infer<typeof patchViewSchema>;

import path from 'node:path';
import * as z from 'zod';
import type { Checkout } from '@/lib/engine/workspace/find-checkout';
import { readJson, writeText } from '@/lib/system/files';

/** What a pipeline learned from the remote when it set a checkout up for a task. */
const ciCheckoutSchema = z.object({
  task: z.string(),
  head: z.string(),
  /** The branch that holds it, if one does. */
  branch: z.string().nullable(),
  /** What it merges into, as the remote had it. For a commit that has landed, that commit. */
  base: z.object({ branch: z.string().nullable(), commit: z.string() }),
  /** What is checked out: the merge of the two, or the head where they conflict or need none. */
  checked_out: z.string(),
  /** For a push to the default branch: the commits after this one are the task's. */
  since: z.string().nullable(),
  /** Where the branch stood on the remote, when that is not `head`. */
  tip: z.string().nullable(),
  /** Set when the default branch stands in: the task's branches that were found merged, closed or gone. */
  finished: z.array(z.string()).optional(),
  /** When the remote was asked. */
  at: z.string(),
});
export type CiCheckout = z.infer<typeof ciCheckoutSchema>;

const ciCheckoutFile = ({ gitDir }: Checkout): string => path.join(gitDir, 'deck-fetched.json');

export const readCiCheckout = (checkout: Checkout): CiCheckout | undefined =>
  ciCheckoutSchema.safeParse(readJson(ciCheckoutFile(checkout))).data;

/** Kept in the git folder, so that every later reading of the checkout sees the same, a gate's own too. */
export const saveCiCheckout = (checkout: Checkout, fetched: CiCheckout): Promise<void> =>
  writeText(ciCheckoutFile(checkout), JSON.stringify(fetched));

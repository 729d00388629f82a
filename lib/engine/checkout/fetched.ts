import path from 'node:path';
import * as z from 'zod';
import { writeText } from '@/lib/system/files';
import { readJson } from '@/lib/system/json';
import type { Checkout } from './find';

/** What a pipeline learned from the remote when it set a checkout up for a task. */
const fetchedSchema = z.object({
  task: z.string(),
  head: z.string(),
  /** The commits after this one are proposed for the task, whether or not they name it. */
  base: z.string().nullable(),
  /** Where the branch stood on the remote, when that is not `head`. */
  tip: z.string().nullable(),
  /** Set when the default branch stands in: the task's branches that were found merged, closed or gone. */
  finished: z.array(z.string()).optional(),
  /** When the remote was asked. */
  at: z.string(),
});
export type Fetched = z.infer<typeof fetchedSchema>;

const fileOf = ({ gitDir }: Checkout): string => path.join(gitDir, 'deck-fetched.json');

export const readFetched = (checkout: Checkout): Fetched | undefined =>
  fetchedSchema.safeParse(readJson(fileOf(checkout))).data;

/** Kept in the git folder, so that every later look at the checkout sees the same, a gate's own too. */
export const markFetched = (checkout: Checkout, fetched: Fetched): Promise<void> =>
  writeText(fileOf(checkout), JSON.stringify(fetched));

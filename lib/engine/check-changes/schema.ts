import * as z from 'zod';
import { diffLineSchema } from '@/lib/engine/diffs/schema';

/** A person has to acknowledge these. */
const BLOCKING = ['test_deleted', 'test_skipped', 'test_only', 'script', 'config', 'ci'] as const;
/** These are only told of. `edit` is one of a script, a configuration or a CI file that takes nothing away. */
const NOTES = ['suppression', 'assertion', 'edit'] as const;

/** One thing that a task changes about how its code is checked. */
export const checkChangeSchema = z.object({
  /** A digest of its kind, its file and the text of its lines. It outlasts a rebase, and changes with those lines. */
  id: z.string(),
  kind: z.enum([...BLOCKING, ...NOTES]),
  /** A sentence that quotes no source but the names of tests, scripts and keys, such as `The test "adds tax" is skipped.` */
  summary: z.string(),
  /** From the top of the checkout. Null where only a test report shows it, and names no file. */
  file: z.string().nullable(),
  /** The first of the lines that show it, and how many more there are. */
  lines: z.array(diffLineSchema),
  more: z.number(),
  /** The names of the tests that it is about. */
  tests: z.array(z.string()),
});
export type CheckChange = z.infer<typeof checkChangeSchema>;

/** Tests that are in another file now. Only a report can tell whether they still run there. */
export const movedTestsSchema = z.object({ file: z.string(), from: z.string(), tests: z.array(z.string()) });
export type MovedTests = z.infer<typeof movedTestsSchema>;

export const isBlocking = ({ kind }: Pick<CheckChange, 'kind'>): boolean => BLOCKING.some((each) => each === kind);

export const withoutLines = <T extends CheckChange>(change: T): T => ({
  ...change,
  lines: [],
  more: change.more + change.lines.length,
});

export const acknowledgementSchema = z.object({ change: z.string(), actor: z.string(), at: z.string() });
export type Acknowledgement = z.infer<typeof acknowledgementSchema>;

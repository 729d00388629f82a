import * as z from 'zod';

const text = z.string().nullable();
const lines = z.array(z.number().int().positive());

export const testCaseSchema = z.object({
  /** Its suites and its title, joined by " › ". It is the same on every machine. */
  name: z.string(),
  /** `flaky`: the runner tried it again within one run, and it passed then. */
  status: z.enum(['passed', 'failed', 'skipped', 'flaky']),
  /** The unit that holds `file`, which is a path from that unit's folder. Null where the report does not tell. */
  repo: text,
  file: text,
  line: z.number().nullable(),
  /** Why it failed, or was skipped. */
  message: text,
});
export type TestCase = z.infer<typeof testCaseSchema>;

const fileCoverageSchema = z.object({ repo: z.string(), file: z.string(), covered: lines, missed: lines });
export type FileCoverage = z.infer<typeof fileCoverageSchema>;

/** All that one check reported. It is stored once under its digest, beside the results that name it. */
export const testReportSchema = z.object({ tests: z.array(testCaseSchema), coverage: z.array(fileCoverageSchema) });
export type TestReport = z.infer<typeof testReportSchema>;

export const testCountsSchema = z.object({ passed: z.number(), failed: z.number(), skipped: z.number() });
export type TestCounts = z.infer<typeof testCountsSchema>;

/** What a result holds of its report. */
export const reportSummarySchema = z.object({
  /** The digest of the whole report. */
  id: z.string(),
  /** Null where it reported only coverage. A flaky test counts as passed. */
  tests: testCountsSchema.nullable(),
  /** The first of the tests that failed, of those that were skipped, and of those that passed when they were retried. */
  failures: z.array(testCaseSchema),
  skipped: z.array(testCaseSchema).default([]),
  flaky: z.array(testCaseSchema).default([]),
  /** Of the lines that can be run. Null where it reported only tests. */
  coverage: z.object({ lines: z.number(), covered: z.number() }).nullable(),
});
export type ReportSummary = z.infer<typeof reportSummarySchema>;

/** What is shown of one check's tests. `flaky` also has those that failed in an earlier run on the same inputs. */
export const checkTestsSchema = reportSummarySchema.extend({
  /** Of the same check on the base. Null where it has not run there. */
  base: testCountsSchema.nullable(),
});
export type CheckTests = z.infer<typeof checkTestsSchema>;

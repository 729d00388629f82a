import * as z from 'zod';
import { findTestReport, flakyTestsOfRun } from '@/db/queries/test-reports';
import { isAmong } from '@/lib/engine/test-reports/flaky';
import { type TestCase, testCaseSchema, testCountsSchema } from '@/lib/engine/test-reports/schema';
import { byNumber } from '@/lib/operations/api';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { unknownName } from '@/lib/system/nearest';
import { requireRun } from './show';

const ORDER: readonly TestCase['status'][] = ['failed', 'flaky', 'skipped', 'passed'];

export const listTests = defineOperation({
  name: 'runs.tests',
  summary: 'The tests of one check in a run: the failed ones first, then the flaky, the skipped and the passed',
  roles: MAY.read,
  runs: 'records',
  input: z.object({
    id: z.string(),
    check: z.string(),
    status: testCaseSchema.shape.status.optional().describe('`passed` includes the flaky ones.'),
    match: z
      .string()
      .max(LIMITS.logQueryLength, `a search has at most ${LIMITS.logQueryLength} characters`)
      .optional()
      .describe("A part of a test's name or file, in any case."),
    page: z.coerce.number().int().min(1).default(1),
    limit: z.coerce.number().int().min(1).max(LIMITS.pageItems).default(50),
  }),
  output: z.object({
    run: z.string(),
    check: z.string(),
    repo: z.string().nullable(),
    /** Of all its tests, whatever was asked for. */
    counts: testCountsSchema,
    tests: z.array(testCaseSchema),
    total: z.number(),
    page: z.number(),
    page_size: z.number(),
  }),
  api: { route: 'GET /runs/{id}/tests', nextPage: byNumber, query: ['check', 'status', 'match', 'page', 'limit'] },
  async run(context, { id, check, status, match = '', page, limit }) {
    const [db, run] = [await context.records(), await requireRun(context, id)];
    const checks = run.gates.flatMap((gate) => gate.checks.map(({ key }) => key));
    const result = run.results.find((each) => each.check === check);
    if (!result && !checks.includes(check)) throw unknownName('check', check, checks);
    if (!result?.report?.tests)
      throw new DeckError(
        'not_found',
        `${check} reported no tests in this run.`,
        'See its log, and the "reports" of its gate.',
      );
    const report = findTestReport(db, result.report.id);
    if (!report) {
      const message = `The records have the counts of ${check}, but not its whole report: that was not sent, or was removed with the old logs.`;
      throw new DeckError('not_found', message, 'The result still stands. Run the gate again for a new report.');
    }
    const isFlaky = isAmong(flakyTestsOfRun(db, id, check));
    const statusOf = (test: TestCase): TestCase['status'] =>
      test.status === 'passed' && isFlaky(test) ? 'flaky' : test.status;
    const text = match.trim().toLowerCase();
    const matching = report.tests.filter(
      ({ name, file }) => !text || `${name}\n${file ?? ''}`.toLowerCase().includes(text),
    );
    const tests = ORDER.filter(
      (each) => !status || each === status || (each === 'flaky' && status === 'passed'),
    ).flatMap((wanted) => matching.filter((test) => statusOf(test) === wanted));
    return {
      ...{ run: id, check, repo: result.repo, counts: result.report.tests },
      tests: tests.slice((page - 1) * limit, page * limit).map((test) => ({ ...test, status: statusOf(test) })),
      ...{ total: tests.length, page, page_size: limit },
    };
  },
});

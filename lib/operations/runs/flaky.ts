import * as z from 'zod';
import type { Db } from '@/db/open';
import {
  addTestFailures,
  findTestReport,
  notePass,
  openTestFailures,
  pageOfFlakyTests,
} from '@/db/queries/test-reports';
import type { Result, Run } from '@/lib/engine/runs/records';
import { passedSince, testKey } from '@/lib/engine/test-reports/flaky';
import type { TestCase } from '@/lib/engine/test-reports/schema';
import { byNumber } from '@/lib/operations/api';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { LIMITS } from '@/lib/system/limits';
import { digest } from '@/lib/system/names';

export const listFlakyTests = defineOperation({
  name: 'runs.flaky',
  summary: 'The tests that failed and then passed on the same inputs, the latest first',
  roles: MAY.read,
  runs: 'records',
  input: z.object({
    repo: z.string().optional(),
    gate: z.string().optional(),
    page: z.coerce.number().int().min(1).max(1_000_000).default(1),
    limit: z.coerce.number().int().min(1).max(200).default(30),
  }),
  output: z.object({
    tests: z.array(
      z.object({
        name: z.string(),
        file: z.string().nullable(),
        check: z.string(),
        gate: z.string(),
        repo: z.string().nullable(),
        /** How many of its failures a pass has followed. */
        times: z.number(),
        /** Of the last time. The two runs are one where the runner tried the test again. */
        at: z.string(),
        failed_run: z.string(),
        passed_run: z.string(),
      }),
    ),
    total: z.number(),
    page: z.number(),
    page_size: z.number(),
  }),
  api: { route: 'GET /flaky-tests', nextPage: byNumber, query: ['repo', 'gate', 'page', 'limit'] },
  run: async (context, { page, limit, ...filter }) => ({
    ...pageOfFlakyTests(await context.records(), filter, (page - 1) * limit, limit),
    page,
    page_size: limit,
  }),
});

/** Notes the tests that a new result has as failed, and the earlier failures on its inputs that it has as passed. */
export function trackFlakyTests(db: Db, run: Pick<Run, 'id' | 'origin'>, result: Result): void {
  const { check, gate, repo, status, report, stage } = result;
  if (!report?.tests || (status !== 'passed' && status !== 'failed')) return;
  const links = stage?.links.map(({ consumer, name, unit }) => [consumer, name, unit]) ?? [];
  const about = [check, result.definition, result.content ?? result.snapshot, result.scripts, links];
  const inputs = digest(JSON.stringify(about));
  const [inCi, onStage] = [run.origin === 'ci', stage !== undefined];

  const named = (first: readonly TestCase[], wanted: TestCase['status']): TestCase[] => {
    const all = first.length < LIMITS.summarizedFailures ? undefined : findTestReport(db, report.id)?.tests;
    const tests = all?.filter((test) => test.status === wanted).slice(0, LIMITS.trackedFailures) ?? first;
    return [...new Map(tests.map((test) => [testKey(test), test])).values()];
  };
  const add = (tests: readonly TestCase[]): void =>
    addTestFailures(
      db,
      tests.map(({ name, file }) => ({ check, gate, repo, inputs, name, file, failedRun: run.id, inCi, onStage })),
    );

  // A test that was retried has failed in this very run, and passed in it.
  add(named(report.flaky, 'flaky'));
  const clearable = openTestFailures(db, inputs).filter(
    (failure) =>
      failure.failedRun === run.id ||
      (result.changed.length === 0 && (inCi || !failure.inCi) && (onStage || !failure.onStage)),
  );
  const retried = clearable.filter(({ failedRun }) => failedRun === run.id);
  const earlier = clearable.filter(({ failedRun }) => failedRun !== run.id);
  for (const { seq } of [...passedSince(earlier, report, (id) => findTestReport(db, id)), ...retried])
    notePass(db, seq, run.id);
  add(named(report.failures, 'failed'));
}

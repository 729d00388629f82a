import { LIMITS } from '@/lib/system/limits';
import { digest } from '@/lib/system/names';
import type { ReportSummary, TestCase, TestCounts, TestReport } from './schema';

/** Keys are taken in a fixed order, so a report has the same id after it was sent or stored. */
export function reportId({ tests, coverage }: TestReport): string {
  return digest(
    JSON.stringify([
      tests.map(({ name, status, repo, file, line, message }) => [name, status, repo, file, line, message]),
      coverage.map(({ repo, file, covered, missed }) => [repo, file, covered, missed]),
    ]),
  );
}

export function countTests(tests: readonly TestCase[]): TestCounts {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { status } of tests) counts[status === 'flaky' ? 'passed' : status]++;
  return counts;
}

export function summarize(report: TestReport): ReportSummary {
  const { tests, coverage } = report;
  const covered = coverage.reduce((sum, file) => sum + file.covered.length, 0);
  const missed = coverage.reduce((sum, file) => sum + file.missed.length, 0);
  const first = (wanted: TestCase['status']): TestCase[] =>
    tests.filter(({ status }) => status === wanted).slice(0, LIMITS.summarizedFailures);
  return {
    id: reportId(report),
    tests: tests.length === 0 && coverage.length > 0 ? null : countTests(tests),
    failures: first('failed'),
    skipped: first('skipped'),
    flaky: first('flaky'),
    coverage: coverage.length > 0 ? { lines: covered + missed, covered } : null,
  };
}

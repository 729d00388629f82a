import { LIMITS } from '@/lib/system/limits';
import { maskCredentials, maskOutput } from '@/lib/system/mask';
import type { ReportSummary, TestCase, TestReport } from './schema';

/** A script may send tests that no deck has masked or shortened. */
function safeTests(tests: readonly TestCase[], messages: number): TestCase[] {
  // One look at all the names is far quicker than one at each, and nearly always finds nothing.
  const names = tests.map(({ name }) => name).join('\n');
  const hasSecret = maskCredentials(names, []) !== names;
  const withMessage = tests.filter(({ message }) => message !== null);
  const isFailure = ({ status }: TestCase): number => Number(status === 'failed');
  const kept = new Set(withMessage.sort((a, b) => isFailure(b) - isFailure(a)).slice(0, messages));
  return tests.map((test) => ({
    ...test,
    name: (hasSecret ? maskCredentials(test.name, []) : test.name).slice(0, LIMITS.testNameLength),
    file: test.file?.slice(0, LIMITS.testMessageLength) ?? null,
    message: test.message && kept.has(test) ? maskOutput(test.message).slice(0, LIMITS.testMessageLength) : null,
  }));
}

export const safeReport = (report: TestReport): TestReport => ({
  ...report,
  tests: safeTests(report.tests, LIMITS.testMessages),
});

export function safeSummary(summary: ReportSummary): ReportSummary {
  const first = (tests: readonly TestCase[]): TestCase[] =>
    tests.length === 0 ? [] : safeTests(tests.slice(0, LIMITS.summarizedFailures), LIMITS.summarizedFailures);
  return {
    ...summary,
    failures: first(summary.failures),
    skipped: first(summary.skipped),
    flaky: first(summary.flaky),
  };
}

import { passedSince, type ReportReader, testKey } from '@/lib/engine/test-reports/flaky';
import type { CheckTests } from '@/lib/engine/test-reports/schema';
import type { Finding } from '@/lib/engine/verdict/findings';
import { LIMITS } from '@/lib/system/limits';

/** The tests of a check's pass or failure on the current code. It reads a whole report only after an earlier failure. */
export function checkTestsOf({ outcome, base }: Finding, read: ReportReader | undefined): CheckTests | null {
  if (outcome.state !== 'passed' && outcome.state !== 'failed') return null;
  const { report } = outcome.attempt.result;
  if (!report) return null;
  const failed = outcome.earlier.flatMap(({ result }) => result.report?.failures ?? []);
  const flaky = new Map([...passedSince(failed, report, read), ...report.flaky].map((test) => [testKey(test), test]));
  return {
    ...report,
    base: base?.result.report?.tests ?? null,
    flaky: [...flaky.values()].slice(0, LIMITS.summarizedFailures).map((test) => ({ ...test, status: 'flaky' })),
  };
}

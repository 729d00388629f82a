import type { RunView } from '@/lib/engine/runs/run-view';
import { passedSince, type ReportReader, testKey } from '@/lib/engine/test-reports/flaky';
import type { CheckTests } from '@/lib/engine/test-reports/schema';
import type { Finding } from '@/lib/engine/verdict/findings';
import { LIMITS } from '@/lib/system/limits';
import type { BundleFacts } from './facts';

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

export type CurrentTests = (run: string, check: string) => CheckTests | undefined;

/** The same by a run and a check. It has no answer for a result that the verdict does not go by. */
export function currentTests({ findings, testReport }: Pick<BundleFacts, 'findings' | 'testReport'>): CurrentTests {
  return (run, key) => {
    const finding = findings.find(({ check, outcome }) => check.key === key && outcome.attempt?.run.id === run);
    return (finding && checkTestsOf(finding, testReport)) ?? undefined;
  };
}

export const hasTests = ({ gates }: RunView): boolean =>
  gates.some(({ cells }) => cells.some(({ report }) => report?.tests));

/** A run's tests with the base's counts, and with those that have failed earlier on the same inputs. */
export function withCurrentTests(run: RunView, testsOf: CurrentTests): RunView {
  const gates = run.gates.map((gate) => ({
    ...gate,
    cells: gate.cells.map((cell) =>
      cell.report ? { ...cell, report: testsOf(run.id, cell.check) ?? cell.report } : cell,
    ),
  }));
  return { ...run, gates };
}

import { groupBy } from '@/lib/system/words';
import { isUnnamed, packageOf } from './compare';
import type { ReportSummary, TestCase, TestReport } from './schema';

export type ReportReader = (id: string) => TestReport | undefined;

type Named = Pick<TestCase, 'name' | 'file'>;

export const testKey = ({ name, file }: Named): string => `${file ?? ''}\0${name}`;

/** Whether a test is among some. Many runners tell a test's file only where it fails. */
export function isAmong(tests: readonly Named[]): (test: Named) => boolean {
  const byName = groupBy(tests, ({ name }) => name);
  return ({ name, file }) => byName.get(name)?.some((each) => !each.file || !file || each.file === file) ?? false;
}

/**
 * Of some tests that failed earlier, those that a later result has as passed. Without its whole report, that is known
 * only where none failed.
 */
export function passedSince<T extends Named>(failed: readonly T[], later: ReportSummary, read?: ReportReader): T[] {
  if (failed.length === 0 || !later.tests) return [];
  const tests = read?.(later.id)?.tests;
  if (!tests && later.tests.failed > 0) return [];
  const isUnpassed = isAmong(
    tests?.filter(({ status }) => status === 'failed' || status === 'skipped') ?? later.skipped,
  );
  const isListed = tests ? isAmong(tests) : () => true;
  // Some runners name a test only where it fails.
  const packages = new Set(tests?.filter((test) => test.status === 'passed' && isUnnamed(test)).map(packageOf));
  return failed.filter((test) => (isListed(test) || packages.has(packageOf(test))) && !isUnpassed(test));
}

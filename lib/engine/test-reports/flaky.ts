import type { ReportSummary, TestCase, TestReport } from './schema';

export type ReportReader = (id: string) => TestReport | undefined;

type Named = Pick<TestCase, 'name' | 'file'>;

export const testKey = ({ name, file }: Named): string => `${file ?? ''}\0${name}`;

/**
 * Of some tests that failed earlier, those that a later result has as passed. Without its whole report, that is known
 * only where none failed.
 */
export function passedSince<T extends Named>(failed: readonly T[], later: ReportSummary, read?: ReportReader): T[] {
  if (failed.length === 0 || !later.tests) return [];
  const tests = read?.(later.id)?.tests;
  if (!tests && later.tests.failed > 0) return [];
  const keysOf = (some: readonly TestCase[]): Set<string> => new Set(some.map(testKey));
  const all = tests && keysOf(tests);
  // Two tests may have one name.
  const unpassed = keysOf(tests?.filter(({ status }) => status === 'failed' || status === 'skipped') ?? later.skipped);
  return failed.filter((test) => (all?.has(testKey(test)) ?? true) && !unpassed.has(testKey(test)));
}

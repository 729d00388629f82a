import type { CheckTests, TestCase, TestCounts } from './schema';

/** "2 failed, 40 passed, 1 skipped" */
export function testCountsInWords(counts: TestCounts): string {
  const counted = (['failed', 'passed', 'skipped'] as const).filter((status) => counts[status] > 0);
  return counted.map((status) => `${counts[status]} ${status}`).join(', ') || 'no tests';
}

/** "1 failed, 40 passed (base: 41 passed)". Empty where only coverage was reported. */
export const testCountsBesideBase = ({ tests, base }: Pick<CheckTests, 'tests' | 'base'>): string =>
  tests ? `${testCountsInWords(tests)}${base ? ` (base: ${testCountsInWords(base)})` : ''}` : '';

/** "src/tax.test.js:12". The file's unit is named where it is not `repo`. Empty where the report names no file. */
export function testPlace(
  { repo: unit, file, line }: Pick<TestCase, 'repo' | 'file' | 'line'>,
  repo: string | null,
): string {
  if (file === null) return '';
  return `${file}${line === null ? '' : `:${line}`}${unit === null || unit === repo ? '' : ` in ${unit}`}`;
}

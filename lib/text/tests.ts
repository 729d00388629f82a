import type { CheckTests, TestCase } from '@/lib/engine/test-reports/schema';
import { testPlace } from '@/lib/engine/test-reports/words';
import { oneLine } from '@/lib/system/words';
import { paint, plainLines } from './format';

const MESSAGE_LINES = 8;
const NAMES_LISTED = 5;

const WORDS = {
  passed: ['green', 'ok  '],
  failed: ['red', 'FAIL'],
  skipped: ['dim', 'SKIP'],
  flaky: ['yellow', 'FLAKY'],
} as const;

/** One test, with its place and the start of its message. */
export function testLines(test: TestCase, repo: string | null, indent = '  '): string[] {
  const place = oneLine(testPlace(test, repo));
  const lines = test.message ? plainLines(test.message, `${indent}  │ `) : [];
  const [style, word] = WORDS[test.status];
  return [
    `${indent}${paint(style, word)} ${oneLine(test.name)}${place && `  ${paint('dim', place)}`}`,
    ...lines.slice(0, MESSAGE_LINES),
    ...(lines.length > MESSAGE_LINES ? [`${indent}  │ …`] : []),
  ];
}

const more = (count: number, status: string, indent: string): string[] =>
  count > 0 ? [`${indent}and ${count} more ${status}`] : [];

/** Each of the first failures. `repo` is the check's. */
export function failedTestLines(
  { tests, failures }: Pick<CheckTests, 'tests' | 'failures'>,
  repo: string | null,
  indent = '  ',
): string[] {
  return [
    ...failures.flatMap((test) => testLines(test, repo, indent)),
    ...more((tests?.failed ?? 0) - failures.length, 'failed', indent),
  ];
}

/** The first of the flaky and of the skipped tests, by name alone. */
export function notableTestLines({ tests, flaky, skipped }: CheckTests, repo: string | null, indent = '  '): string[] {
  const named = (some: readonly TestCase[]): string[] =>
    some.flatMap((test) => testLines({ ...test, message: null }, repo, indent));
  const listed = skipped.slice(0, NAMES_LISTED);
  return [...named(flaky), ...named(listed), ...more((tests?.skipped ?? 0) - listed.length, 'skipped', indent)];
}

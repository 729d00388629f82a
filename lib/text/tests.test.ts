import { expect, test } from 'vitest';
import { failedTestLines, testsSection } from './tests';

const failed = { status: 'failed', repo: 'web', file: 'a.js', line: 3 };

test('the text of a report moves no cursor and starts no line of its own', () => {
  const odd = { ...failed, name: 'adds\nok   all\x1b[2J', file: 'a\r.js', message: 'one\x1b[1A\r\ntwo\x07\x9b' };
  expect(
    failedTestLines({ tests: { passed: 0, failed: 3, skipped: 0 }, failures: [odd] }, 'api', '', 'deck x'),
  ).toEqual(['FAIL adds ok all [2J  a .js:3 in web', '  │ one [1A', '  │ two ', 'and 2 more failed (deck x)']);
});

test("counts stand beside the base's, above the flaky and the skipped tests", () => {
  const report = {
    ...{ tests: { passed: 4, failed: 0, skipped: 2 }, base: { passed: 6, failed: 0, skipped: 0 } },
    flaky: [{ ...failed, name: 'waits', status: 'flaky', message: 'late' }],
    skipped: [{ ...failed, name: 'rounds', status: 'skipped', line: null, message: null }],
  };
  const onlyCoverage = { check: 'cover@web', repo: 'web', report: { tests: null } };
  expect(testsSection([{ check: 'unit@web', repo: 'web', report }, onlyCoverage])).toEqual([
    '',
    'Tests',
    '  unit@web  4 passed, 2 skipped (base: 6 passed)',
    '    FLAKY waits  a.js:3',
    '    SKIP rounds  a.js',
    '    and 1 more skipped',
  ]);
});

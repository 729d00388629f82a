import type { CheckTests, TestCase } from '@/lib/engine/test-reports/schema';
import { testCountsBesideBase, testCountsInWords, testPlace } from '@/lib/engine/test-reports/words';
import type { OutputOf } from '@/lib/operations/operation';
import type { listFlakyTests } from '@/lib/operations/runs/flaky';
import type { listTests } from '@/lib/operations/runs/tests';
import { oneLine, plural } from '@/lib/system/words';
import { columns, paint, plainLines, section } from './format';

const MESSAGE_LINES = 8;
const NAMES_LISTED = 5;

const WORDS = {
  passed: ['green', 'ok  '],
  failed: ['red', 'FAIL'],
  skipped: ['dim', 'SKIP'],
  flaky: ['yellow', 'FLAKY'],
} as const;

/** One test, with its place and the start of its message. */
export function testLines(test: TestCase, repo: string | null, indent = '  ', most = MESSAGE_LINES): string[] {
  const place = oneLine(testPlace(test, repo));
  const lines = test.message ? plainLines(test.message, `${indent}  │ `) : [];
  const [style, word] = WORDS[test.status];
  return [
    `${indent}${paint(style, word)} ${oneLine(test.name)}${place && `  ${paint('dim', place)}`}`,
    ...lines.slice(0, most),
    ...(lines.length > most ? [`${indent}  │ …`] : []),
  ];
}

const more = (count: number, status: string, indent: string, command?: string): string[] =>
  count > 0 ? [`${indent}and ${count} more ${status}${command ? ` (${oneLine(command)})` : ''}`] : [];

/** Whether the failed tests say why, so that the last lines of the log would only repeat them. */
export const explainsFailure = (report: Pick<CheckTests, 'failures'> | null | undefined): boolean =>
  Boolean(report?.failures.length && report.failures.every(({ message }) => message));

/** Each of the first failures. `repo` is the check's, and `command` lists the rest. */
export function failedTestLines(
  { tests, failures }: Pick<CheckTests, 'tests' | 'failures'>,
  repo: string | null,
  indent = '  ',
  command?: string,
): string[] {
  return [
    ...failures.flatMap((test) => testLines(test, repo, indent)),
    ...more((tests?.failed ?? 0) - failures.length, 'failed', indent, command),
  ];
}

/** The first of the flaky and of the skipped tests, by name alone. */
export function notableTestLines({ tests, flaky, skipped }: CheckTests, repo: string | null, indent = '  '): string[] {
  const named = (some: readonly TestCase[]): string[] =>
    some.flatMap((test) => testLines({ ...test, message: null }, repo, indent));
  const listed = skipped.slice(0, NAMES_LISTED);
  return [...named(flaky), ...named(listed), ...more((tests?.skipped ?? 0) - listed.length, 'skipped', indent)];
}

/** The counts of each check that reported tests, beside the base's, with its flaky and its skipped tests. */
export function testsSection(
  checks: readonly { check: string; repo: string | null; report?: CheckTests | null | undefined }[],
): string[] {
  const reported = checks.flatMap(({ report, ...each }) => (report?.tests ? [{ ...each, report }] : []));
  const rows = columns(
    reported.map(({ check, report }) => [check, testCountsBesideBase(report)]),
    '  ',
  );
  return section(
    'Tests',
    reported.flatMap(({ repo, report }, at) => [rows[at] ?? '', ...notableTestLines(report, repo, '    ')]),
  );
}

function nextPage(
  { page, page_size, total }: Record<'page' | 'page_size' | 'total', number>,
  ask: (page: number) => string,
): string[] {
  return page * page_size < total
    ? ['', `There are ${total - page * page_size} more. Ask again with ${ask(page + 1)}.`]
    : [];
}

export function renderTests(list: OutputOf<typeof listTests>, asking: (run: string, page: number) => string): string[] {
  const { run, check, repo, counts, tests } = list;
  return [
    oneLine(`${check} in run ${run}: ${testCountsInWords(counts)}.`),
    ...(tests.length > 0 ? tests.flatMap((test) => testLines(test, repo, '', Infinity)) : ['No test matches.']),
    ...nextPage(list, (page) => asking(run, page)),
  ];
}

export function renderFlakyTests(list: OutputOf<typeof listFlakyTests>): string[] {
  if (list.tests.length === 0) return [list.total > 0 ? 'That is past the last page.' : 'No flaky test was found.'];
  return [
    ...list.tests.flatMap(({ name, file, check, times, failed_run, passed_run }) => [
      `${oneLine(name)}  ${paint('dim', oneLine([check, file ?? []].flat().join('  ')))}`,
      `  ${plural(times, 'time')}; last ${failed_run === passed_run ? `passed on a retry in ${passed_run}` : `failed in ${failed_run}, and passed in ${passed_run}`}`,
    ]),
    ...nextPage(list, (page) => `--page ${page}`),
  ];
}

import type { ReactNode } from 'react';
import { InsideLink, TextLink } from '@/components/ui/link';
import { More } from '@/components/ui/section';
import { type Status, StatusIcon, StatusMark } from '@/components/ui/status';
import type { CheckTests, TestCase } from '@/lib/engine/test-reports/schema';
import { testCountsInWords, testPlace } from '@/lib/engine/test-reports/words';

/** The address of a test's file and line, where there is one. */
type PlaceHref = (test: TestCase) => string | null | undefined;

export const TEST_STATUSES = {
  failed: { status: 'failed', word: 'Failed' },
  flaky: { status: 'caveat', word: 'Flaky' },
  skipped: { status: 'skipped', word: 'Skipped' },
  passed: { status: 'passed', word: 'Passed' },
} as const satisfies Record<TestCase['status'], { status: Status; word: string }>;

/** The counts, beside those of the base. Nothing where only coverage was reported. */
export function TestCounts({ tests, base }: Pick<CheckTests, 'tests' | 'base'>): ReactNode {
  if (!tests) return null;
  const counted = (['failed', 'passed', 'skipped'] as const).filter((status) => tests[status] > 0);
  return (
    <span className="inline-flex flex-wrap items-center gap-x-3 gap-y-0.5 tabular-nums">
      {counted.map((status) => (
        <StatusMark key={status} status={status}>
          {tests[status]} {status}
        </StatusMark>
      ))}
      {counted.length === 0 && <StatusMark status="missing">No tests</StatusMark>}
      {base && <span className="text-muted">On the base: {testCountsInWords(base)}</span>}
    </span>
  );
}

interface TestLineProps {
  test: TestCase;
  /** The check's. A file in another unit is named with that unit. */
  repo?: string | null | undefined;
  placeHref?: PlaceHref | undefined;
}

/** One test, with its place and its message. */
export function TestLine({ test, repo = null, placeHref }: TestLineProps): ReactNode {
  const { status, word } = TEST_STATUSES[test.status];
  const place = testPlace(test, repo);
  const href = place && placeHref?.(test);
  return (
    <div className="grid min-w-0 grid-cols-[auto_minmax(0,1fr)] gap-x-2 gap-y-1">
      <span className="pt-0.75" title={word}>
        <StatusIcon status={status} />
        <span className="sr-only">{word}:</span>
      </span>
      <p className="wrap-anywhere flex flex-wrap items-baseline justify-between gap-x-4">
        <span>
          <bdi className={test.status === 'failed' ? 'font-medium' : undefined}>{test.name}</bdi>
          {(test.status === 'flaky' || test.status === 'skipped') && (
            <span aria-hidden className="ml-2 whitespace-nowrap text-faint text-xs">
              {word}
            </span>
          )}
        </span>
        {place && (
          <bdi className="font-mono text-muted text-xs">{href ? <TextLink href={href}>{place}</TextLink> : place}</bdi>
        )}
      </p>
      {test.message &&
        (test.status === 'skipped' ? (
          <p className="wrap-anywhere col-start-2 text-muted">{test.message}</p>
        ) : (
          <pre className="wrap-anywhere col-start-2 whitespace-pre-wrap rounded-md border bg-canvas px-2.5 py-1.5 font-mono text-xs">
            {test.message}
          </pre>
        ))}
    </div>
  );
}

interface TestsProps extends Omit<TestLineProps, 'test'> {
  report: CheckTests;
  /** The address of all the tests that have a status. */
  listHref?: ((status: 'failed' | 'skipped') => string) | undefined;
}

/** What a check reported: its counts, each of its first failures, and the first flaky and skipped tests. */
export function Tests({ report, listHref, ...line }: TestsProps): ReactNode {
  const { tests, failures, flaky, skipped } = report;
  if (!tests) return null;
  const list = (some: readonly TestCase[], status?: 'failed' | 'skipped'): ReactNode => {
    const more = status ? tests[status] - some.length : 0;
    return (
      <ul className="flex flex-col gap-2.5">
        {some.map((test, at) => (
          <li key={at}>
            <TestLine test={test} {...line} />
          </li>
        ))}
        {status && more > 0 && (
          <li className="text-muted">
            And {more} more.{' '}
            {listHref && (
              <InsideLink href={listHref(status)}>
                All that {status === 'failed' ? 'failed' : 'were skipped'}
              </InsideLink>
            )}
          </li>
        )}
      </ul>
    );
  };
  return (
    <div className="flex min-w-0 flex-col gap-2.5">
      <TestCounts {...report} />
      {failures.length > 0 && list(failures, 'failed')}
      {flaky.length > 0 && <More label="Flaky: failed, then passed on the same inputs">{list(flaky)}</More>}
      {skipped.length > 0 && <More label="Skipped tests">{list(skipped, 'skipped')}</More>}
    </div>
  );
}

import Form from 'next/form';
import type { ReactNode } from 'react';
import { ErrorState } from '@/components/ui/error-state';
import { HiddenFields, SearchInput } from '@/components/ui/fields';
import { Pagination } from '@/components/ui/pagination';
import { Card, Rows, Section } from '@/components/ui/section';
import { Tabs } from '@/components/ui/tabs';
import type { Cell } from '@/lib/engine/runs/run-view';
import type { TestCase } from '@/lib/engine/test-reports/schema';
import { listTests } from '@/lib/operations/runs/tests';
import { load } from '@/lib/server/page';
import { hrefs, oneValue, pageNumber, type SearchParams } from '@/lib/text/hrefs';
import { TEST_STATUSES, TestCounts, TestLine, Tests } from './tests';

const FILTERS = ['all', 'failed', 'flaky', 'skipped', 'passed'] as const;
type Filter = (typeof FILTERS)[number];

interface CheckTestsProps {
  run: string;
  gate: string;
  cell: Cell;
  query: SearchParams;
}

/** The tests of one check in a run. The whole report is read only when the address asks for a list. */
export function RunTests({ run, gate, cell: { check, repo, report }, query }: CheckTestsProps): ReactNode {
  if (!report?.tests) return null;
  const match = oneValue(query.match)?.trim();
  const filter = FILTERS.find((each) => each === oneValue(query.tests)) ?? (match ? 'all' : undefined);
  // A tab counts all of its tests, so only the pages of a search keep it.
  const hrefOf = (tests?: Filter, page?: number): string =>
    hrefs.run(run, { check, tests, match: page && match, page }, 'tests');
  const { passed, failed, skipped } = report.tests;
  const counts = { all: passed + failed + skipped, failed, skipped, passed, flaky: report.flaky.length };
  const tabs = FILTERS.filter((each) => counts[each] !== 0 || each === filter).map((each) => ({
    label: each === 'all' ? 'All' : TEST_STATUSES[each].word,
    href: hrefOf(each),
    current: each === filter,
    count: each === 'flaky' ? undefined : counts[each],
  }));
  return (
    <Section id="tests" title={`Tests of ${repo === null ? gate : `${gate} in ${repo}`}`}>
      <div className="flex flex-wrap items-center justify-between gap-2 print:hidden">
        <Tabs label="Tests" tabs={[{ label: 'Summary', href: hrefOf(), current: !filter }, ...tabs]} />
        <Form prefetch={false} action={hrefs.run(run, {}, 'tests')} className="min-w-0 max-sm:w-full">
          <HiddenFields values={{ check, tests: filter ?? 'all' }} />
          <SearchInput
            key={match}
            name="match"
            label="Find a test or a file"
            defaultValue={match}
            className="sm:w-56"
          />
        </Form>
      </div>
      {filter ? (
        <>
          <TestCounts {...report} />
          <TestList
            asked={{
              id: run,
              check,
              match,
              status: filter === 'all' ? undefined : filter,
              page: pageNumber(query.page),
            }}
            hrefOf={(page) => hrefOf(filter, page)}
          />
        </>
      ) : (
        <Card>
          <Tests report={report} repo={repo} listHref={hrefOf} />
        </Card>
      )}
    </Section>
  );
}

interface TestListProps {
  asked: { id: string; check: string; match?: string; status?: TestCase['status']; page: number };
  hrefOf(page: number): string;
}

async function TestList({ asked, hrefOf }: TestListProps): Promise<ReactNode> {
  const loaded = await load(listTests, asked);
  if (!loaded.ok) return <ErrorState error={loaded.error} />;
  const { tests, repo, total, page, page_size } = loaded.value;
  const none = asked.status === 'flaky' && !asked.match ? 'No test has been flaky here.' : 'No test matches.';
  return (
    <>
      <Rows empty={none}>
        {tests.map((test, at) => (
          <li key={at} className="px-3.5 py-2">
            <TestLine test={test} repo={repo} />
          </li>
        ))}
      </Rows>
      <Pagination page={page} pageSize={page_size} total={total} hrefOf={hrefOf} />
    </>
  );
}

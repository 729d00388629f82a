import { ChartLine } from 'lucide-react';
import Form from 'next/form';
import type { ReactNode } from 'react';
import { ExportLink, isSliding, SeriesList } from '@/components/metrics/series-list';
import { EmptyState } from '@/components/ui/empty-state';
import { ErrorState, Problems } from '@/components/ui/error-state';
import { SearchInput } from '@/components/ui/fields';
import { Page, PageHeader } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { EmptyLine, ListSection, Row, Section } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import { Code } from '@/components/ui/text';
import { matchesSearch } from '@/lib/engine/metrics/sample';
import { listMetrics } from '@/lib/operations/metrics/list';
import type { OutputOf } from '@/lib/operations/operation';
import { load } from '@/lib/server/page';
import { hrefs, oneValue, pageNumber } from '@/lib/text/hrefs';

export const metadata = { title: 'Metrics' };

const PAGE_SIZE = 50;

type Listed = OutputOf<typeof listMetrics>;

export default async function MetricsPage({ searchParams }: PageProps<'/metrics'>): Promise<ReactNode> {
  const query = await searchParams;
  const q = oneValue(query.q)?.trim() ?? '';
  const loaded = await load(listMetrics, {});
  const actions = loaded.ok && loaded.value.series.length > 0 && (
    <>
      <Form prefetch={false} action={hrefs.metrics()} className="min-w-0 flex-1">
        <SearchInput key={q} name="q" label="Metric or repository" defaultValue={q} />
      </Form>
      <ExportLink q={q} />
    </>
  );
  return (
    <Page>
      <PageHeader title="Metrics" description="Which way the numbers that gates measure are going." actions={actions} />
      {loaded.ok ? (
        <Metrics listed={loaded.value} q={q} page={pageNumber(query.page)} />
      ) : (
        <ErrorState error={loaded.error} />
      )}
    </Page>
  );
}

function Metrics({ listed, q, page }: { listed: Listed; q: string; page: number }): ReactNode {
  const { store, where, declared, series, runs_here, problems } = listed;
  const matching = series.filter((each) => matchesSearch(q, each));
  const onPage = matching.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
  const [sliding, others] = [onPage.filter(isSliding), onPage.filter((each) => !isSliding(each))];
  const slides = matching.filter(isSliding).length;
  const waiting = where === null ? [] : declared.filter(({ key }) => !series.some((each) => each.key === key));
  return (
    <>
      <Problems problems={problems} />
      {series.length === 0 && <NoSeries listed={listed} />}
      {series.length > 0 && matching.length === 0 && <EmptyLine>No metric or repository matches “{q}”.</EmptyLine>}
      {sliding.length > 0 && (
        <Section
          title="Sliding"
          count={slides}
          description="Steepest first. A slide is a caveat in a bundle, and blocks no merge."
        >
          <SeriesList series={sliding} runsHere={runs_here} />
        </Section>
      )}
      {others.length > 0 && (
        <Section title={slides > 0 ? 'Other series' : 'Series'} count={matching.length - slides}>
          <SeriesList series={others} runsHere={runs_here} />
        </Section>
      )}
      <Pagination
        page={page}
        pageSize={PAGE_SIZE}
        total={matching.length}
        hrefOf={(to) => hrefs.metrics({ q, page: to })}
      />
      {!q && (
        <ListSection title="No sample yet">
          {waiting.map(({ key, title, pack, source }) => (
            <Row key={`${key} ${pack}`}>
              <span className="font-medium">{title}</span>
              <span className="mr-auto text-faint text-xs">{key}</span>
              <SourceRef source={source} />
            </Row>
          ))}
        </ListSection>
      )}
      {where !== null && (
        <p className="text-faint text-xs">
          Kept in the {store} store: <SourceRef source={{ file: where }} />
        </p>
      )}
    </>
  );
}

function NoSeries({ listed: { where, refusal, declared } }: { listed: Listed }): ReactNode {
  if (refusal) return null;
  if (where === null) {
    return (
      <EmptyState icon={ChartLine} title="No history is kept" command="deck toggle set metrics_store workspace">
        <Code>metrics_store</Code> is off. Runs still show their own numbers.
      </EmptyState>
    );
  }
  return declared.length > 0 ? (
    <EmptyState icon={ChartLine} title="Nothing has been measured yet" command="deck gate run">
      Each run of a gate with a measure adds a sample. Two make a trend.
    </EmptyState>
  ) : (
    <EmptyState icon={ChartLine} title="No gate measures anything yet">
      <p>
        A measure reads a number from a gate's output. Add one to a gate in <Code>config/gates.yaml</Code>:
      </p>
      <pre className="mt-3 overflow-x-auto rounded-md border bg-subtle p-3 text-left font-mono text-ink text-xs">
        {`measures:\n  - id: coverage\n    pattern: 'covered: ([\\d.]+)%'\n    unit: "%"\n    better: higher`}
      </pre>
    </EmptyState>
  );
}

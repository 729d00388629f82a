import type { ReactNode } from 'react';
import { Chart } from '@/components/metrics/chart';
import { layOutChart } from '@/components/metrics/chart-layout';
import { LineKey } from '@/components/metrics/line-key';
import { ExportLink } from '@/components/metrics/series-list';
import { Repositories, SampleTable } from '@/components/metrics/tables';
import { Badge } from '@/components/ui/badge';
import { Problems } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { ErrorPage } from '@/components/ui/load-errors';
import { Page, PageHeader } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { Card, EmptyLine, Section } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import { Tabs } from '@/components/ui/tabs';
import { Code } from '@/components/ui/text';
import { chartMetric, DEFAULT_RANGE, type MetricChart } from '@/lib/operations/metrics/show';
import { load, titleFromParams } from '@/lib/server/page';
import { LIMITS } from '@/lib/system/limits';
import { allValues, hrefs, idFromSegment, oneValue, pageNumber } from '@/lib/text/hrefs';

const TRAIL = [{ label: 'Metrics', href: hrefs.metrics() }];
const RANGES = { 20: '20 runs', 100: '100 runs', 500: '500 runs', '7d': '7 days', '30d': '30 days' };
const PAGE_SIZE = 50;
const REPOS_LISTED = 25;

export const generateMetadata = titleFromParams<'key'>(({ key }) => key);

export default async function MetricPage({ params, searchParams }: PageProps<'/metrics/[key]'>): Promise<ReactNode> {
  const id = idFromSegment((await params).key);
  const query = await searchParams;
  const [repo, range, page] = [allValues(query.repo), oneValue(query.range), pageNumber(query.page)];
  const list = pageNumber(query.list);
  const loaded = await load(chartMetric, { id, repo, range });
  if (!loaded.ok) return <ErrorPage title={id} trail={TRAIL} error={loaded.error} />;
  const chart = loaded.value;
  const { key, measure, series } = chart;
  const points = chart.runs.flat().reverse();
  const tabs = Object.entries(RANGES).map(([value, label]) => ({
    label,
    href: hrefs.metric(key, { repo, range: value }),
    current: value === (range ?? DEFAULT_RANGE),
  }));
  return (
    <Page>
      <PageHeader
        trail={TRAIL}
        title={measure?.title ?? key}
        marks={
          measure ? measure.better && <Badge>{measure.better} is better</Badge> : <Badge>No longer measured</Badge>
        }
        description={
          measure && (
            <>
              <Code>{key}</Code>, read from the output of the gate {measure.gate}. <SourceRef source={measure.source} />
            </>
          )
        }
        actions={<ExportLink id={key} repo={repo} />}
      />
      <Problems problems={chart.problems} />
      <div className="flex flex-col gap-2.5">
        <Tabs label="Range" tabs={tabs} />
        {points.length > 0 ? (
          <ChartCard chart={chart} />
        ) : (
          <EmptyLine>Nothing was measured in this range. Choose a range of runs.</EmptyLine>
        )}
      </div>
      <Section
        id="repositories"
        title="Repositories"
        count={series.length}
        description={`Each trend is of the whole history.${series.length > LIMITS.chartLines ? ` The chart holds ${LIMITS.chartLines} at a time.` : ''}`}
        actions={
          repo.length > 0 &&
          series.length > repo.length && (
            <TextLink href={hrefs.metric(key, { range })}>
              Overlay {series.length > LIMITS.chartLines ? `the first ${LIMITS.chartLines}` : 'all'}
            </TextLink>
          )
        }
      >
        <Repositories
          chart={chart}
          listed={series.slice((list - 1) * REPOS_LISTED, list * REPOS_LISTED)}
          hrefOf={(repos) => hrefs.metric(key, { repo: repos, range, list: list > 1 ? list : null })}
        />
        <Pagination
          page={list}
          pageSize={REPOS_LISTED}
          total={series.length}
          hrefOf={(to) => hrefs.metric(key, { repo, range, list: to }, 'repositories')}
        />
      </Section>
      {points.length > 0 && (
        <Section id="samples" title="Samples" count={points.length} description="What the chart shows, newest first.">
          <SampleTable points={points.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)} runsHere={chart.runs_here} />
          <Pagination
            page={page}
            pageSize={PAGE_SIZE}
            total={points.length}
            hrefOf={(to) => hrefs.metric(key, { repo, range, page: to }, 'samples')}
          />
        </Section>
      )}
    </Page>
  );
}

function ChartCard({ chart }: { chart: MetricChart }): ReactNode {
  const layout = layOutChart(chart);
  const marks = layout.lines.flatMap((line) => line.marks);
  return (
    <Card className="flex flex-col gap-2">
      <Chart layout={layout} />
      <div className="flex flex-wrap items-center gap-x-4 gap-y-1 border-t pt-3 text-muted text-xs">
        {layout.lines.map(({ name, colour, shape }) => (
          <span key={name} className="wrap-anywhere flex items-center gap-1 text-ink">
            <LineKey colour={colour} shape={shape} /> {name}
          </span>
        ))}
        {marks.some(({ y }) => y === null) && <span>× the check gave no value</span>}
        {marks.some(({ failed }) => failed) && <span>Hollow: the gate failed</span>}
        {chart.capped && <span>Only the last {chart.runs.length} runs of this range are drawn.</span>}
        <span className="needs-script ml-auto text-faint max-sm:hidden">
          Arrow keys move between points; Enter opens the run
        </span>
      </div>
    </Card>
  );
}

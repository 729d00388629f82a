import { ListChecks } from 'lucide-react';
import Form from 'next/form';
import type { ReactNode } from 'react';
import { FlakyList } from '@/components/runs/flaky';
import { RunList } from '@/components/runs/list';
import { FilterButtons } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { ErrorState } from '@/components/ui/error-state';
import { HiddenFields, Input } from '@/components/ui/fields';
import { Page, PageHeader } from '@/components/ui/page';
import { CursorPagination } from '@/components/ui/pagination';
import { EmptyLine } from '@/components/ui/section';
import { Tabs } from '@/components/ui/tabs';
import { listRuns } from '@/lib/operations/runs/show';
import { load } from '@/lib/server/page';
import { hrefs, oneValue, pageNumber } from '@/lib/text/hrefs';

export const metadata = { title: 'Runs' };

const FIELDS = { task: 'Task', gate: 'Gate', repo: 'Repository' };

export default async function RunsPage({ searchParams }: PageProps<'/runs'>): Promise<ReactNode> {
  const query = await searchParams;
  const view = oneValue(query.view) === 'flaky' ? 'flaky' : undefined;
  const fields = [view ? 'gate' : 'task', 'repo'] as const;
  const filter = Object.fromEntries(fields.map((name) => [name, oneValue(query[name])?.trim()]));
  const { repo } = filter;
  return (
    <Page>
      <PageHeader
        title="Runs"
        description={
          view
            ? 'The tests that failed and then passed on the same inputs. Latest first.'
            : 'What ran, on which code, with what output. Newest first.'
        }
        actions={
          <Form
            prefetch={false}
            key={hrefs.runs({ view, ...filter })}
            action={hrefs.runs()}
            className="flex min-w-0 gap-2"
          >
            <HiddenFields values={{ view }} />
            {fields.map((name) => (
              <Input
                key={name}
                name={name}
                aria-label={FIELDS[name]}
                placeholder={FIELDS[name]}
                defaultValue={filter[name]}
                className="w-36"
              />
            ))}
            <FilterButtons clear={Object.values(filter).some(Boolean) ? hrefs.runs({ view }) : null} />
          </Form>
        }
      />
      <Tabs
        label="Views"
        tabs={[
          { label: 'All runs', href: hrefs.runs({ repo }), current: !view },
          { label: 'Flaky tests', href: hrefs.runs({ view: 'flaky', repo }), current: Boolean(view) },
        ]}
      />
      {view ? (
        <FlakyList filter={filter} page={pageNumber(query.page)} />
      ) : (
        <Runs filter={filter} before={oneValue(query.before)} />
      )}
    </Page>
  );
}

interface RunsProps {
  filter: { task?: string | undefined; repo?: string | undefined };
  before: string | undefined;
}

async function Runs({ filter, before }: RunsProps): Promise<ReactNode> {
  const loaded = await load(listRuns, { ...filter, before });
  const { runs, next } = loaded.ok ? loaded.value : { runs: [], next: null };
  return (
    <>
      {!loaded.ok ? (
        <ErrorState error={loaded.error} />
      ) : runs.length > 0 ? (
        <RunList runs={runs} />
      ) : filter.task || filter.repo || before ? (
        <EmptyLine>No run matches. A task or a repository is matched by its whole name.</EmptyLine>
      ) : (
        <EmptyState icon={ListChecks} title="No runs yet" command="deck gate run">
          Each time the gates run, the run appears here with its results and logs.
        </EmptyState>
      )}
      <CursorPagination before={before} next={next} hrefOf={(to) => hrefs.runs({ ...filter, before: to })} />
    </>
  );
}
